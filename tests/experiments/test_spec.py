import pytest

import synparse
from experiments.spec.loading import load_spec

SHIPPED = ["coherence", "parsing", "link"]


@pytest.fixture
def no_data(tmp_path, monkeypatch):
    monkeypatch.setenv("SYNPARSE_DATA", str(tmp_path))
    monkeypatch.setattr("treebanks.data.catalogue.download_folder", lambda: tmp_path)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_dry_run_needs_no_data_and_no_extra(name, cli, tmp_path, no_data, monkeypatch):
    monkeypatch.setattr("treebanks.support.extras.find_spec", lambda module: None)
    done = cli("study", name, "--output", tmp_path / "out", "--dry-run", "--scheduler", "unused")
    assert done.status == 0
    assert "to run  space " in done.out
    assert "synparse data get craft" in done.out
    assert "synparse[cluster]" in done.out
    assert ("synparse[benepar]" in done.out) == (name == "parsing")
    assert not (tmp_path / "out").exists()


def test_a_run_without_its_data_says_how_to_get_it(cli, tmp_path, no_data):
    done = cli("study", "coherence", "--output", tmp_path / "out")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert "synparse data get" in done.err


@pytest.mark.parametrize(("name", "data"), [("coherence", "bnc"), ("parsing", "penn-treebank")])
def test_one_line_swaps_in_the_papers_data(name, data, cli, tmp_path, no_data):
    lines = cli("study", name, "--show").out.splitlines()
    place = next(n for n, line in enumerate(lines) if f"data:{data}" in line)
    lines[place + 1] = lines[place].removeprefix("# ")
    (tmp_path / "own.toml").write_text("\n".join(lines))
    missing = [note.split()[0] for note in synparse.plan_study(tmp_path / "own.toml").missing]
    assert data in missing
    assert "craft" not in missing


def test_link_has_twenty_spaces():
    spec = load_spec("link")
    spaces = spec.spaces_of(spec.experiments["link"].spaces)
    assert len(spaces) >= 20
    assert "rand" in {space.name for space in spaces}


def test_penn_sections_and_bnc_files_are_read(sample, tmp_path):
    trees = (sample / "train.mrg").read_text().splitlines()
    for number in range(25):
        section, count = f"{number:02}", {22: 7, 23: 5}.get(number, 2)
        (tmp_path / "wsj" / section).mkdir(parents=True)
        (tmp_path / f"wsj/{section}/wsj_{section}01.mrg").write_text("\n".join(trees[:count]))
    words = '<w c5="NN2">owls </w><w c5="VVB">hunt </w><w c5="NN2">mice</w><c c5="PUN">.</c>'
    (tmp_path / "A00.xml").write_text(f"<bncDoc><s>{words}</s></bncDoc>")
    (tmp_path / "own.toml").write_text("""
        treebanks.main = { source = "wsj" }
        corpora.text = { text = "A00.xml", input = "bnc", tags = "A00.xml" }
        spaces.all = { corpus = "text", method = "rand", min_count = 1 }
        parsers.p = { lexicon = "counts", splits = 0 }
        experiments = [
          { kind = "parsing", treebank = "main", baseline = "p", parsers = "p", sizes = "full" },
          { kind = "models", spaces = "all", neighbours = 1 },
        ]""")
    dev, test, space = synparse.run_study(tmp_path / "own.toml", tmp_path / "out", jobs=1).rows
    assert (dev["trees"], dev["sentences"], test["sentences"]) == (40, 7, 5)
    assert (space["space_vocabulary"], space["probes"]) == (4, 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sizes = 40", "sizes = ", "not TOML"),
        pytest.param("sizes = 40", "sizes = " + "[" * 5000, "not TOML", id="deep"),
        pytest.param("sizes = 40", "sizes = " + "9" * 5000, "not TOML", id="long number"),
        ("sizes = 40", "size = 40", "size: unknown key"),
        ("sizes = 40", "sizes = 0", "a size is a number of trees"),
        ("[1, 2, 3]", "[1, 1]", "a value is repeated"),
        ('"parsing"', '"os.system"', "os.system"),
        ('treebank = "main"', 'treebank = "mine"', "no treebank is named 'mine'"),
        ('test = "dev.mrg"', 'test = "gone.mrg"', "gone.mrg: no such file"),
        ('"train.mrg"', '"data:crafty"', "unknown data set"),
        ("splits = 1", "splits = 99", "`splits` must be a whole number"),
        ("splits = 1", "split = 1", "unknown setting 'split'"),
        ('"counts"', '"count"', "`lexicon` must be one of"),
        ('"counts"', '"pooled"', "needs `spaces`"),
    ],
)
def test_a_mistake_gets_one_line_before_any_work(old, new, message, cli, tiny):
    tiny.write_text(tiny.read_text().replace(old, new))
    done = cli("study", tiny, "--output", tiny.parent / "out")
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert message in done.err
    assert not (tiny.parent / "out").exists()


def test_link_refuses_spaces_with_different_vocabularies(small, tmp_path):
    spec = small.spec.with_name("mixed.toml")
    spec.write_text(small.spec.read_text().replace("min_count = 2", "min_count = 3", 1))
    with pytest.raises(synparse.SynparseError, match="coverage is what is measured"):
        synparse.plan_study(spec)


def test_a_bad_output_is_refused(cli, tiny):
    assert "not a folder" in cli("study", tiny, "--output", tiny).err
    (tiny.parent / "tiny").mkdir()
    (tiny.parent / "train.mrg").rename(tiny.parent / "tiny/train.mrg")
    tiny.write_text(tiny.read_text().replace("train.mrg", "tiny/train.mrg"))
    assert "overlaps the input" in cli("study", tiny, "--output", tiny.parent).err
