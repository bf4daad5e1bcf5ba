import hashlib
import io
import lzma
import re
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import synparse
from treebanks.data import catalogue, recipes

REAL = {dataset.name: dataset for dataset in synparse.list_data()}


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    """A local server that stands for every address; `offer` puts a data set's files on it."""
    pages, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path[1:])
            self.send_response(200 if self.path[1:] in pages else 404)
            self.end_headers()
            self.wfile.write(pages.get(self.path[1:], b""))

        def log_message(self, *_):
            pass

    def offer(name, **groups):
        pins = {}
        for group, contents in groups.items():
            pages.update(contents)
            pins[group] = {page: hashlib.sha256(b).hexdigest() for page, b in contents.items()}
        local[name] = replace(local[name], pins=pins)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        local = {name: replace(dataset, address=address) for name, dataset in REAL.items()}
        monkeypatch.setattr(catalogue, "_catalogue", lambda: local)
        monkeypatch.setattr(catalogue, "download_folder", lambda: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SYNPARSE_DATA", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield SimpleNamespace(pages=pages, asked=asked, offer=offer)
        server.shutdown()


def offer_craft(site):
    parts = {"train.mrg": {"1": b"a\n", "2": b"b\n"}, "dev.mrg": {"3": b"c\n"}}
    site.offer("craft", **parts, **{"test.mrg": {"4": b"d\n"}})


def zipped(contents):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_every_download_is_pinned_and_the_rest_say_how_to_get_them():
    for dataset in REAL.values():
        sums = [value for pins in dataset.pins.values() for value in pins.values()]
        assert bool(sums) == (dataset.recipe in recipes.RECIPES) != bool(dataset.by_hand)
        assert all(re.fullmatch("[0-9a-f]{64}", value) for value in sums)
        assert dataset.address.startswith("https://") == bool(sums)


def test_get_downloads_once_and_prints_the_path(site, cli, tmp_path):
    offer_craft(site)
    folder = tmp_path / "cache/treebanks/craft"
    assert "to download" in cli("data", "list").out
    first, second = cli("data", "get", "craft"), cli("data", "get", "craft")
    assert first.out == second.out == f"{folder}\n"
    assert "CC BY 3.0" in first.err
    assert site.asked == ["1", "2", "3", "4"]
    assert synparse.find_data("craft/train.mrg").read_text() == "a\nb\n"
    assert str(folder) in cli("data", "list").out


@pytest.mark.parametrize(("served", "message"), [(b"changed", "checksum"), (None, "Not Found")])
def test_a_failed_download_leaves_no_data_set_and_is_resumed(site, cli, served, message):
    offer_craft(site)
    good = site.pages.pop("3")
    site.pages.update({"3": served} if served else {})
    result = cli("data", "get", "craft")
    assert result.status == 1
    assert message in result.err.splitlines()[-1]
    with pytest.raises(synparse.SynparseError, match="run `synparse data get craft`"):
        synparse.find_data("craft")
    site.pages["3"] = good
    assert synparse.get_data("craft/dev.mrg").read_text() == "c\n"
    assert site.asked == ["1", "2", "3", "3", "4"]


def test_the_users_folder_comes_first(site, monkeypatch, tmp_path):
    own = tmp_path / "own/text/french.txt.xz"
    monkeypatch.setenv("SYNPARSE_DATA", str(tmp_path / "own"))
    with pytest.raises(synparse.SynparseError, match="not a folder"):
        synparse.get_data("french")
    for path in (own, tmp_path / "cache/text/french.txt.xz"):
        path.parent.mkdir(parents=True)
        path.touch()
    assert synparse.get_data("french") == own
    assert not site.asked


@pytest.mark.parametrize(
    ("name", "message"), [("sequoia", "by hand.*inria.*treebanks.sequoia"), ("ptb", "choose from")]
)
def test_what_cannot_be_downloaded(site, cli, name, message):
    result = cli("data", "get", name)
    assert (result.status, result.out, site.asked) == (1, "", [])
    assert re.search(message, result.err)


def test_the_wsj_sample_is_split_in_file_order(site):
    trees = [f"\n( (S\n  (CD {number})))\n" for number in range(3405)]
    contents = {"b.mrg": "".join(trees[9:]), "a.mrg": "".join(trees[:9]), "a.prd": "( (S x))"}
    site.offer("wsj-sample", archive={"t.zip": zipped(contents)})
    folder = synparse.get_data("wsj-sample")
    splits = [(folder / name).read_text().splitlines() for name in REAL["wsj-sample"].files]
    assert [len(split) for split in splits] == [3000, 400, 5]
    assert splits[1][0] == "( (S (CD 3000)))"


def test_masc_comes_from_its_makers_releases():
    (name,) = REAL["masc"].pins["archive"]
    assert (REAL["masc"].address + name).startswith("https://github.com/nancyide/anc-website/")
    assert name == "penn-treebank.tgz"


def test_masc_is_split_by_file_without_the_journal(site, monkeypatch):
    texts = {name: f"( (X {name}))\n\n( (X more))".encode() for name in ("a", "b", "c", "wsj_1")}
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        for name, text in {**texts, "README": b"About"}.items():
            member = tarfile.TarInfo(f"masc/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text))
    site.offer("masc", archive={"m.tgz": stream.getvalue()})
    mark = recipes.fingerprint
    held_out = {"masc-held-out": {"dev": [mark(b"((X b))")], "test": [mark(b"((X c))")]}}
    monkeypatch.setattr(recipes, "read_table", lambda name: held_out)
    folder = synparse.get_data("masc")
    splits = [(folder / name).read_bytes().strip() for name in REAL["masc"].files]
    assert splits == [texts["a"], texts["b"], texts["c"]]


def test_novels_become_a_paragraph_a_line(site):
    novel = (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Licence</p></teiHeader>'
        "<text><body><div><head>I</head><p>Un\n <hi>été</hi>.</p></div></body></text></TEI>"
    )
    site.offer("french", novels={"a.xml": novel.encode()})
    assert lzma.decompress(synparse.get_data("french").read_bytes()).decode() == "I\nUn été.\n"


NEWS = 'url,title,text\nu,Owl flies,"((WN)) Who, me?\n\nYes.\n-Article last amended: May 1"\n'
STEPS = "# Tea\n\n- 1 bag\n\n1. Boil **the**\n   [water](/w).\n2. Pour. ![Cup](c.webp)\n\nBy Al\n"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("common-voice", "A  café.\r\n\nGo.\nGo.", "A café.\nGo.\n"),
        ("clinc", '{"val": [["hi", "greet"]], "train": [["stop it", "oos"]]}', "hi\nstop it\n"),
        ("questions", '{"1": {"original": "Who?", "disfluent": "Why no who?"}}', "Who?\n"),
        ("dialogues", '[{"turns": [{"utterance": "Hi."}, {"utterance": "Yes?"}]}]', "Hi.\nYes?\n"),
        ("cooking", STEPS, "Boil the water.\nPour.\n"),
        ("wikinews", NEWS, "Who, me?\nYes.\n"),
        ("headlines", NEWS, "Owl flies\n"),
    ],
)
def test_everyday_texts_become_plain_lines(site, name, content, expected):
    site.offer(name, texts={"file": content.encode()})
    assert lzma.decompress(synparse.get_data(name).read_bytes()).decode() == expected


def test_brown_can_be_read_for_its_tags(site):
    site.offer("brown", archive={"b.zip": zipped({"brown/": "", "brown/ca01": "The/at owl/nn"})})
    assert synparse.count_tags(synparse.get_data("brown")) == {("The", "AT"): 1, ("owl", "NN"): 1}
