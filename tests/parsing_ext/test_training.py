import json
from dataclasses import replace

import numpy as np
import pytest

import synparse
from parsing_ext.grammar.latent import valid_substates
from parsing_ext.lexicon.emission import emit
from parsing_ext.lexicon.trainers import counts
from parsing_ext.settings import ParserOptions, Settings
from parsing_ext.training import flat_treebank, stages
from parsing_ext.training.expectation import expect
from parsing_ext.training.held_out import parse_trees
from parsing_ext.training.rounds import GrammarTrainer
from parsing_ext.training.schedule import Schedule

PLAIN = Schedule(after_split=12, after_merge=3, smoothing=0, rare_rule=0, least_count=0)


def make_trainer(trees, schedule):
    treebank = flat_treebank.flatten(trees, "english")
    lexicon = counts.CountLexicon(treebank.uses, Settings(signatures="english"), None)
    likelihoods = []
    return GrammarTrainer(treebank, lexicon, schedule, 1, likelihoods.append), likelihoods


@pytest.fixture
def unsmoothed_lexicon(monkeypatch):
    for name in ("_SMOOTHING", "_RARE"):
        monkeypatch.setattr(counts, name, 0)
    for name in ("_COMMON_STRENGTH", "_KNOWN_STRENGTH"):
        monkeypatch.setattr(counts, name, 1e-12)


@pytest.mark.usefixtures("unsmoothed_lexicon")
def test_likelihood_never_falls_in_unsmoothed_em(trees):
    trainer, likelihoods = make_trainer(trees, PLAIN)
    state = trainer.advance(trainer.start(), np.random.default_rng(1))
    step = trainer.split(state, np.random.default_rng(2))
    likelihoods.clear()
    for _ in range(30):
        step = trainer.iterate(step)
    assert np.diff(likelihoods).min() > -1e-3
    assert likelihoods[-1] > likelihoods[0] + 500


def test_a_split_without_noise_keeps_the_likelihood(trees):
    trainer, likelihoods = make_trainer(trees, PLAIN)
    state = trainer.advance(trainer.start(), np.random.default_rng(1))
    quiet = replace(trainer, schedule=replace(PLAIN, noise=0))
    sizes = state.grammar.sizes[trainer.treebank.skeleton.first_tag :]
    leaves, smoothing = trainer.lexicon.leaves, trainer.lexicon.lexicon.smoothing
    emissions = emit(leaves, state.substates, sizes, smoothing) / leaves.tag_scores[:, None]
    before = expect(trainer.treebank, state.grammar, emissions, 1).log_likelihood
    step = quiet.split(state, np.random.default_rng(2))
    quiet.iterate(step)
    assert (step.grammar.sizes[1:] == 2 * state.grammar.sizes[1:]).all()
    assert likelihoods[-1] == pytest.approx(before, abs=0.01)


def test_a_round_merges_half_back_and_keeps_distributions(trees):
    trainer, _ = make_trainer(trees, replace(PLAIN, smoothing=0.1, rare_rule=2, merged_share=0.5))
    grammar = trainer.advance(trainer.start(), np.random.default_rng(1)).grammar
    skeleton = trainer.treebank.skeleton
    split = len(skeleton.labels) - 1
    assert grammar.sizes.sum() == 1 + 2 * split - split // 2
    sums = np.zeros((skeleton.first_tag, grammar.weights.shape[1]))
    np.add.at(sums, np.repeat(skeleton.rules[:, 0], np.diff(grammar.starts)), grammar.weights)
    assert sums == pytest.approx(
        1.0 * valid_substates(grammar.sizes)[: skeleton.first_tag], abs=1e-4
    )


@pytest.mark.parametrize(("size", "splits"), [(300, 2), (3000, 4), (18951, 5), (40000, 6)])
def test_the_count_lexicon_splits_as_the_paper_does(size, splits):
    assert Settings(lexicon="counts").resolved(size, False, False).splits == splits


@pytest.mark.parametrize(("lexicon", "grammars"), [("counts", 1), ("learned", 2)])
def test_any_number_of_jobs_gives_the_same_bytes(trees, tmp_path, monkeypatch, lexicon, grammars):
    monkeypatch.setattr(flat_treebank, "_EDGES_PER_BLOCK", 2500)
    for jobs in (1, 4):
        parser = synparse.train_parser(
            trees, lexicon=lexicon, grammars=grammars, splits=2, jobs=jobs
        )
        parser.save(tmp_path / str(jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "4").read_bytes()


def test_resuming_gives_the_model_of_an_unbroken_run(cli, sample, tmp_path, monkeypatch):
    command = ["train", sample / "train.mrg", "--splits", 3, "--grammars", 2, "--output"]
    assert cli(*command, tmp_path / "whole").status == 0
    save = stages.Stage.save

    def stop_after_two(stage, arrays):
        save(stage, arrays)
        if arrays["rounds"] == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(stages.Stage, "save", stop_after_two)
        assert cli(*command, tmp_path / "broken").status != 0
    assert not (tmp_path / "broken").exists()
    assert "other trees" in cli(*command, tmp_path / "broken", "--resume", "--seed", 9).err
    assert "after round 2" in cli(*command, tmp_path / "broken", "--resume").err
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_splitting_and_vectors_help(trees, dev, vectors):
    def f1(**settings):
        parser = synparse.train_parser(trees[:150], grammars=2, **settings)
        return synparse.evalb(dev, parse_trees(parser.model, dev, 1)).f1

    assert f1(splits=0) < f1() < f1(embeddings=vectors)


@pytest.mark.parametrize("lexicon", ["learned", "counts", "featured"])
@pytest.mark.parametrize(
    "text", ["(TOP (UH Oh))", "( (NP (NNS Owls)) (VP (VBP hunt)) )", "(S (S (S (NN a))) (S b))"]
)
def test_one_odd_tree_is_enough(tmp_path, lexicon, text):
    (tmp_path / "one.mrg").write_text(text)
    parser = synparse.train_parser(tmp_path / "one.mrg", lexicon=lexicon, splits=3)
    (gold,) = synparse.read_trees(tmp_path / "one.mrg")
    assert parser.parse(gold.leaves()).pos() == gold.pos()
    assert parser.parse(["many", "new", "words"]).leaves() == ["many", "new", "words"]


def test_a_unary_chain_5000_long_is_trained_on(tmp_path):
    chain = "(A (B " * 2500 + "(N a) (N b)" + ")" * 5000
    (tmp_path / "deep.mrg").write_text(chain + "\n(S (N a) (V b))\n")
    parser = synparse.train_parser(tmp_path / "deep.mrg", grammars=1)
    assert parser.parse(["a", "b"]).leaves() == ["a", "b"]


def test_a_tree_5000_deep_is_trained_on(tmp_path):
    (tmp_path / "deep.mrg").write_text("(S (NN a) " * 5000 + "(VB b)" + ")" * 5000)
    parser = synparse.train_parser(tmp_path / "deep.mrg", grammars=1)
    assert parser.parse(["a", "a", "b"]).height() == 5


def test_folds_score_every_tree_once(cli, sample):
    result = cli("train", sample / "train.mrg", "--limit", 90, "--folds", 3, "--grammars", 1)
    assert result.out.split("Sentences")[1].split()[0] == "90"
    assert 30 < float(result.out.split("F1")[1].split()[0]) < 95


def test_inspect_lists_settings_and_top_words(cli, model_path):
    found = json.loads(cli("inspect", model_path, "--json").out)
    assert (found["settings"]["splits"], found["data"]["trees"]) == (3, 340)
    assert found["phrases"]["ROOT"] == 1 < found["phrases"]["NP"]
    assert "the" in {words[0] for words in found["tags"]["DT"]}
    assert "DT_0" in cli("inspect", model_path).out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--lexicon", "guess"], "--lexicon must be one of"),
        (["--lexicon", "pooled"], "needs --embeddings"),
        (["--oov", "nearest"], "needs --embeddings"),
        (["--lexicon", "featured", "--features", "embedding"], "needs --embeddings"),
        (["--splits", 12], "from 0 to 7"),
        (["--beta", "1,2"], "--dev"),
        (["--beta", "wide"], "--beta takes numbers"),
        (["--folds", 1], "--folds must be"),
    ],
)
def test_a_mistake_gets_one_line(cli, sample, tmp_path, options, cause):
    result = cli("train", sample / "train.mrg", "--output", tmp_path / "model", *options)
    assert result.status == 1 and cause in result.err and result.err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_bad_output_is_refused_before_training(cli, sample, tmp_path):
    treebank = tmp_path / "train.mrg"
    treebank.write_text((sample / "dev.mrg").read_text())
    assert "would replace an input" in cli("train", treebank, "--output", treebank).err
    assert "does not exist" in cli("train", treebank, "--output", tmp_path / "no" / "m").err


def test_a_stage_counts_each_tree_by_its_weight_and_defaults_follow_the_gold_ones(trees):
    gold, more = trees[:20], trees[20:]
    data = stages.TrainingData(gold, grammars=[stages.Weighted(gold, 3), stages.Weighted(more)])
    weighted, alone = (
        stages.train_model(each, Settings(lexicon="counts"), None, stages.Execution())
        for each in (data, stages.TrainingData(gold))
    )
    roots = weighted.closure.skeleton.rules[:, 0] == 0
    assert weighted.closure.skeleton.counts[roots].sum() == 3 * len(gold) + len(more)
    assert (weighted.settings, weighted.habits) == (alone.settings, alone.habits)
    assert data.trees(data.scorer) == gold


def test_every_setting_is_a_typed_keyword():
    keywords = ParserOptions.__annotations__ | {"beta": float}
    assert keywords == Settings.__annotations__
