import itertools
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from tree_tools import parse_tree

import synparse
from parsing_ext.calibration import UNCALIBRATED
from parsing_ext.settings import Settings
from parsing_ext.spans.bracketings import bracket_probabilities
from parsing_ext.spans.onnx_scorer import OnnxScorer
from parsing_ext.spans.spelling import SpellingEncoder
from parsing_ext.spans.training.examples import PADDING, Examples, Recipe
from parsing_ext.spans.training.train import default_epochs, train_span_scorer
from parsing_ext.storage.checkpoint import Stage
from treebanks.support.errors import SynparseError
from treebanks.support.json_arrays import pack_json, unpack_json
from treebanks.trees.nltk_bridge import from_nltk
from treebanks.vectors.word_vectors import WordVectors

NOUNS, VERBS = ["owls", "mice", "elk", "voles"], ["hunt", "see", "fear"]
SHAPES = [
    "(ROOT (S (NP (N {0})) (VP (V {2}) (NP (D the) (N {1}))) (. .)))",
    "(ROOT (S (NP (D the) (N {0})) (VP (V {2}) (PP (P near) (NP (N {1}))))))",
    "(ROOT (S (VP (V {2}) (NP (N {0})))))",
]
TREES = [
    parse_tree(shape.format(*words))
    for shape in SHAPES
    for words in zip(NOUNS, NOUNS[::-1], VERBS, strict=False)
]
_WORDS = [*NOUNS, *VERBS, "the", "near"]
VECTORS = WordVectors(_WORDS, np.random.default_rng(0).normal(size=(len(_WORDS), 6)))
SENTENCE = ["the", "voles", "see", "near", "owls"]


def spans_of(words):
    return list(itertools.combinations(range(words + 1), 2))


def cross(a, b):
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def score(scorer, words=SENTENCE):
    return scorer.score([words])[0]


def same(a, b):
    return all(map(np.array_equal, a, b, strict=False))


@pytest.fixture(scope="module")
def torch():
    pytest.importorskip("onnx")
    return pytest.importorskip("torch")


def train(trees, vectors, epochs, seed=1):
    with mock.patch("parsing_ext.spans.training.train.default_epochs", return_value=epochs):
        return train_span_scorer(trees, vectors, Settings(seed=seed), Stage())[0]


@pytest.fixture(scope="module")
def scorer(torch):
    return train(TREES, VECTORS, 120)


@pytest.mark.parametrize("words", [1, 2, 3, 4])
def test_bracket_probabilities_match_enumeration(words):
    spans = spans_of(words)
    log_weights = np.random.default_rng(words).normal(0, 2, len(spans))
    allowed = np.array(
        [
            chosen
            for chosen in itertools.product([0, 1], repeat=len(spans))
            if not any(
                itertools.starmap(
                    cross, itertools.combinations(itertools.compress(spans, chosen), 2)
                )
            )
        ]
    )
    weights = np.exp(allowed @ log_weights)
    assert bracket_probabilities(log_weights) == pytest.approx(weights @ allowed / weights.sum())


def test_bracket_probabilities_survive_extreme_weights():
    log_weights = np.random.default_rng(0).normal(0, 500, len(spans_of(80)))
    probabilities = bracket_probabilities(log_weights)
    assert ((probabilities >= 0) & (probabilities <= 1 + 1e-6)).all()


def test_grafted_trees_follow_the_treebank_rules():
    def rules(example):
        nodes = [(i, i + 1, f"tag {tag}") for i, tag in enumerate(example.tokens[:, 1])]
        found = set()
        for start, end, chain in sorted(example.brackets.tolist(), key=lambda b: b[1] - b[0]):
            children = [node for node in nodes if start <= node[0] and node[1] <= end]
            assert (children[0][0], children[-1][1]) == (start, end)
            found.add((chain, *(node[2] for node in children)))
            nodes = [node for node in nodes if node not in children] + [(start, end, chain)]
            nodes.sort()
        assert len(nodes) == 1
        return found

    examples, rng = Examples(TREES, None), np.random.default_rng(0)
    known = set().union(*map(rules, examples.examples))
    grafted = [examples.graft(example, rng) for example in examples.examples * 20]
    assert set().union(*map(rules, grafted)) == known
    assert len({example.tokens.tobytes() for example in grafted}) > 3 * len(TREES)


def test_an_epoch_has_one_sentence_for_each_tree():
    shares, batches = zip(
        *Examples(TREES, VECTORS).epoch(Recipe(1, 12), np.random.default_rng(0)), strict=True
    )
    assert len(batches) > 1 and sum(shares) == pytest.approx(1)
    assert sum(len(batch.lengths) for batch in batches) == len(TREES)
    assert all(((batch.tags != PADDING).sum(0) == batch.lengths).all() for batch in batches)


def test_larger_treebanks_get_fewer_epochs_but_more_steps():
    sizes = np.array([1, 300, 3000, 40_000])
    epochs = np.array([default_epochs(int(size), Settings()) for size in sizes])
    assert (np.diff(epochs) < 0).all() and (np.diff(epochs * sizes) > 0).all()


def test_it_learns_to_bracket_and_tag_a_new_sentence(scorer):
    spans, tags, _ = score(scorer)
    assert scorer.labels == ["NP", "PP", "S", "VP"]
    assert spans.dtype == tags.dtype == np.float32
    found = {(scorer.labels[label], *spans_of(5)[span]) for span, label in np.argwhere(spans > 0.5)}
    assert found == {("S", 0, 5), ("NP", 0, 2), ("VP", 2, 5), ("PP", 3, 5), ("NP", 4, 5)}
    assert [scorer.tags[tag] for tag in tags.argmax(1)] == ["D", "N", "V", "P", "N"]
    assert tags.sum(1) == pytest.approx(1, abs=1e-5)


def test_one_span_can_have_two_labels(scorer):
    whole = score(scorer, ["fear", "owls"])[0][spans_of(2).index((0, 2))]
    assert list(itertools.compress(scorer.labels, whole > 0.5)) == ["S", "VP"]


@pytest.mark.parametrize("words", [["🦉"], ["", " ", "猫头鹰"], ["owl"] * 300])
def test_any_sentence_gets_finite_scores(scorer, words):
    spans, tags, _ = score(scorer, words)
    assert spans.shape == (len(spans_of(len(words))), len(scorer.labels))
    assert tags.shape == (len(words), len(scorer.tags))
    assert np.isfinite(spans).all() and np.isfinite(tags).all()


def test_the_graph_computes_what_the_network_does(torch):
    from parsing_ext.spans.training.contexts import Context
    from parsing_ext.spans.training.export import OneSentence, export_graph
    from parsing_ext.spans.training.fitting import fit_network

    examples = Examples(TREES, VECTORS)
    network = fit_network(examples, Context(), Recipe(3), 1, Stage())
    spans, tags, _ = score(OnnxScorer(export_graph(network), examples.inventory, VECTORS))
    encoded = SpellingEncoder(examples.inventory.features, VECTORS).encode(SENTENCE)
    inputs = map(torch.from_numpy, (*encoded, *np.triu_indices(6, 1)))
    brackets, labels, expected = (t.detach().numpy() for t in OneSentence(network).eval()(*inputs))
    posteriors = labels * bracket_probabilities(brackets)[:, None]
    assert spans == pytest.approx(posteriors, abs=1e-3)
    assert tags == pytest.approx(np.exp(expected), abs=1e-2)


def test_a_seed_gives_the_same_bytes_on_any_number_of_cores(torch):
    def graph(seed, threads):
        torch.set_num_threads(threads)
        trained = train(TREES * 10, None, 2, seed)
        assert torch.get_num_threads() == threads
        assert np.isfinite(score(trained)[0]).all()
        return trained.fields()["graph"].tobytes()

    threads, state = torch.get_num_threads(), torch.get_rng_state()
    assert graph(1, threads + 2) == graph(1, 1) != graph(2, threads)
    assert torch.equal(torch.get_rng_state(), state)


def test_nothing_to_learn_is_refused(torch):
    for trees in ([], [parse_tree("(ROOT (UH Oh))")]):
        with pytest.raises(SynparseError, match="at least one phrase"):
            train(trees, None, 1)


@pytest.mark.parametrize("package", ["torch", "onnx"])
def test_a_missing_package_names_the_extra(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(SynparseError, match=r"synparse\[neural\]"):
        synparse.train_parser("no such treebank", span_scorer=True)


def test_batches_and_threads_give_the_same_scores(scorer):
    sentences = [tree.words() for tree in TREES] * 4
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda words: score(scorer, words), sentences))
    assert all(map(same, results, scorer.score(sentences), strict=False))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_gives_the_same_scores(scorer):
    expected = score(scorer)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(0 if same(score(scorer), expected) else 1), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_loading_needs_no_torch_and_turns_telemetry_off_first(scorer, tmp_path):
    np.savez(tmp_path / "scorer.npz", **scorer.fields())
    script = """if True:
        import os, sys, numpy
        class Watch:
            def find_spec(self, name, *_):
                if name == "onnxruntime":
                    print(os.environ["ORT_DISABLE_TELEMETRY"])
        sys.meta_path.insert(0, Watch())
        os.environ["ORT_DISABLE_TELEMETRY"] = "true"
        from parsing_ext.spans.onnx_scorer import OnnxScorer
        print("onnxruntime" in sys.modules)
        from treebanks.vectors.word_vectors import WordVectors
        OnnxScorer.from_arrays(numpy.load(sys.argv[1]), WordVectors(["a"], numpy.ones((1, 6))))
        print({"torch", "onnx", "embeddings"} & set(sys.modules))
    """
    command = [sys.executable, "-c", script, tmp_path / "scorer.npz"]
    assert subprocess.check_output(command, text=True).split() == ["False", "1", "set()"]


def test_arrays_round_trip(scorer):
    assert same(score(OnnxScorer.from_arrays(scorer.fields(), VECTORS)), score(scorer))


@pytest.mark.parametrize(
    "change",
    [{"labels": ["NP"]}, {"tags": [1] * 5}, {"features": ["x"] * 999}],
)
def test_an_inventory_that_does_not_fit_is_refused(scorer, change):
    arrays = scorer.fields()
    arrays["inventory"] = pack_json(unpack_json(arrays["inventory"]) | change)
    with pytest.raises(SynparseError, match="span scorer is damaged"):
        OnnxScorer.from_arrays(arrays, VECTORS)


def test_vectors_that_do_not_fit_are_refused(scorer):
    for vectors in (None, WordVectors(["a"], np.ones((1, 7)))):
        with pytest.raises(SynparseError, match="span scorer is damaged"):
            OnnxScorer.from_arrays(scorer.fields(), vectors)


def test_missing_and_cut_arrays_are_refused_in_one_line(scorer, capfd):
    arrays = scorer.fields()
    cut = [arrays | {name: arrays[name][:size]} for name in arrays for size in (0, 100)]
    for damaged in [{}, *cut]:
        with pytest.raises(SynparseError, match=r"\Athe span scorer is damaged .*\Z"):
            OnnxScorer.from_arrays(damaged, VECTORS)
    assert capfd.readouterr() == ("", "")


def test_a_graph_that_reads_another_file_is_refused(scorer, tmp_path, monkeypatch):
    import onnx

    monkeypatch.chdir(tmp_path)
    arrays = scorer.fields()
    model = onnx.load_from_string(arrays["graph"].tobytes())
    onnx.save(model, "graph.onnx", save_as_external_data=True, location="weights")
    with pytest.raises(SynparseError, match="another file"):
        OnnxScorer.from_arrays(arrays | {"graph": np.fromfile("graph.onnx", np.uint8)}, VECTORS)


def test_a_graph_cannot_set_the_sessions_options(scorer, tmp_path, monkeypatch):
    import onnx

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORT_LOAD_CONFIG_FROM_MODEL", "1")
    arrays = scorer.fields()
    assert same(score(OnnxScorer.from_arrays(arrays, VECTORS)), score(scorer))
    model = onnx.load_from_string(arrays["graph"].tobytes())
    model.metadata_props.add(key="ort_config", value='{"session_options": {"enable_profiling": 1}}')
    arrays["graph"] = np.frombuffer(model.SerializeToString(), np.uint8)
    with pytest.raises(SynparseError, match="sets options"):
        OnnxScorer.from_arrays(arrays, VECTORS)
    assert not list(tmp_path.iterdir())


def test_a_graph_may_hold_the_word_location(scorer):
    import onnx

    arrays = scorer.fields()
    model = onnx.load_from_string(arrays["graph"].tobytes())
    model.doc_string = "no allocation"
    arrays["graph"] = np.frombuffer(model.SerializeToString(), np.uint8)
    assert same(score(OnnxScorer.from_arrays(arrays, VECTORS)), score(scorer))


def test_a_parser_trains_with_a_scorer_and_mixes_it_in_equally(torch, tmp_path):
    options = {"embeddings": VECTORS, "lexicon": "counts", "splits": 0, "span_scorer": True}
    synparse.train_parser(TREES, **options).save(tmp_path / "m")
    model = replace(synparse.Parser.load(tmp_path / "m").model, calibration=UNCALIBRATED)
    words, parser = ["owls", "see", "near", "the", "elk", "."], synparse.Parser(model)

    def posteriors(fast):
        trees = [from_nltk(tree) for tree in parser.parse_all(words, 50, fast=fast)]
        phrases = [
            phrase
            for tree in parser.parse_all(words, 50, fast=fast)
            for phrase in tree.subtrees(lambda node: node.height() > 2)
        ]
        spans = [span for tree in trees for span in tree.spans()]
        return {s: p.confidence for s, p in zip(spans, phrases, strict=True) if s[0] != "ROOT"}

    mixed, grammar, network = posteriors(False), posteriors(True), score(model.scorer, words).spans
    assert mixed != pytest.approx(grammar, abs=1e-3)
    for (label, *span), posterior in mixed.items():
        opinion = network[spans_of(6).index(tuple(span)), model.scorer.labels.index(label)]
        assert posterior == pytest.approx((grammar[label, *span] + opinion) / 2, abs=1e-5)
