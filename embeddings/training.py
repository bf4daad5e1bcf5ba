"""Training word vectors on text."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from embeddings.corpus.ids import Corpus, encode_corpus
from embeddings.corpus.text import token_blocks
from embeddings.methods.registry import METHODS, extra_of
from embeddings.methods.settings import EmbeddingSettings
from treebanks.formats.read_trees import TreeSource, read_trees
from treebanks.support.errors import SynparseError
from treebanks.support.extras import require_extra
from treebanks.support.files import DEFAULT_ENCODING, StrPath, list_files
from treebanks.support.progress import log
from treebanks.text.habits import learn_habits
from treebanks.vectors.word_vectors import WordVectors

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def train_embeddings(
    sources: StrPath | Iterable[StrPath],
    *,
    method: str = EmbeddingSettings.method,
    dim: int = EmbeddingSettings.dim,
    window: int = EmbeddingSettings.window,
    epochs: int = EmbeddingSettings.epochs,
    min_count: int = EmbeddingSettings.min_count,
    input: str = EmbeddingSettings.input,
    tokens_like: TreeSource | None = None,
    paper_preparation: bool = False,
    positional: bool = False,
    seed: int = EmbeddingSettings.seed,
    jobs: int | None = None,
    encoding: str = DEFAULT_ENCODING,
) -> "KeyedVectors | WordVectors":
    """Train word vectors on files or folders of text or trees; `-` is standard input.

    The keywords are the options of `synparse embed`. The result is gensim's `KeyedVectors` if
    gensim is installed.
    """
    vectors = train_vectors(**locals())
    if find_spec("gensim") is None:
        return vectors
    from embeddings.files.keyed import to_keyed_vectors

    return to_keyed_vectors(vectors)


def train_vectors(
    sources: StrPath | Iterable[StrPath],
    *,
    tokens_like: TreeSource | None = None,
    encoding: str = DEFAULT_ENCODING,
    **options: Any,
) -> WordVectors:
    """`train_embeddings` without the cost of importing gensim."""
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
        vectors = train(corpus, settings)
    vectors.settings = {name: value for name, value in asdict(settings).items() if name != "jobs"}
    return vectors


def load_method(name: str) -> Callable[[Corpus, EmbeddingSettings], WordVectors]:
    if extra := extra_of(name):
        require_extra(extra, f"`method={name!r}`", only="torch" if extra == "neural" else None)
    module, function = METHODS[name]
    return getattr(import_module(f"embeddings.methods.{module}"), function)
