"""Training word vectors on text."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from embeddings.corpus.ids import encode_corpus
from embeddings.corpus.text import token_blocks
from embeddings.methods.registry import load_method
from embeddings.methods.settings import EmbeddingSettings
from treebanks.formats.read_trees import TreeSource, read_trees
from treebanks.support.errors import SynparseError
from treebanks.support.files import DEFAULT_ENCODING, StrPath, list_files
from treebanks.support.progress import log
from treebanks.text.habits import learn_habits
from treebanks.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def train_embeddings(sources: StrPath | Iterable[StrPath], **options: Any) -> "KeyedVectors":
    """Train word vectors on files or folders of text or trees; `-` is standard input.

    The options are those of `synparse embed`: method, dim, window, epochs, min_count, input,
    tokens_like, paper_preparation, positional, seed, jobs and encoding.
    """
    from embeddings.files.keyed import to_keyed_vectors

    return to_keyed_vectors(train_vectors(sources, **options))


def train_vectors(
    sources: StrPath | Iterable[StrPath],
    *,
    tokens_like: TreeSource | None = None,
    encoding: str = DEFAULT_ENCODING,
    **options: Any,
) -> WordVectors:
    """`train_embeddings` without the cost of importing gensim. `options` fill a `EmbeddingSettings`."""
    settings = EmbeddingSettings(**options)
    train = load_method(settings.method)  # first, since it may need a package that is missing
    files, habits = list_files(sources), None
    if tokens_like is not None:
        habits = learn_habits(read_trees(tokens_like, encoding=encoding))
    blocks = token_blocks(files, settings.input, habits, encoding, settings.jobs)
    corpus = encode_corpus(blocks, settings.min_count, settings.paper_preparation)
    tokens, sentences = corpus.counts[: corpus.boundary].sum(), corpus.counts[corpus.boundary] - 1
    if tokens == sentences:
        raise SynparseError("no sentence has two words, so no word has a context")
    log.info(f"{tokens:,} tokens in {sentences:,} sentences; {corpus.rare:,} words get vectors.")
    # Our own threads share the work; BLAS's would compete with them.
    with threadpool_limits(1, "blas"):
        matrix, subwords = train(corpus, settings)
    recorded = {name: value for name, value in asdict(settings).items() if name != "jobs"}
    return WordVectors(corpus.words, matrix, corpus.counts[: corpus.rare], subwords, recorded)
