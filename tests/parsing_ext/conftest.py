import numpy as np
import pytest

from treebanks.formats.read_trees import read_trees
from treebanks.vectors.word_vectors import WordVectors


@pytest.fixture(scope="session")
def trees(sample):
    return list(read_trees(sample / "train.mrg"))


@pytest.fixture(scope="session")
def dev(sample):
    return list(read_trees(sample / "dev.mrg"))


@pytest.fixture(scope="session")
def vectors(trees, dev):
    """Each word lies near a point for its tag, so the vectors know what the treebank lacks."""
    random = np.random.default_rng(0)
    tags = {word: tag for tree in trees + dev for word, tag in tree.tagged()}
    centres = {tag: random.normal(size=20) for tag in sorted(set(tags.values()))}
    matrix = np.array([centres[tag] for tag in tags.values()])
    return WordVectors(list(tags), matrix + 0.3 * random.normal(size=matrix.shape))
