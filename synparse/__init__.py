"""Word embeddings, their syntactic coherence, and a parser that uses them.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embeddings.benchmark_files import read_benchmark as read_benchmark
    from embeddings.benchmark_scores import word_benchmarks as word_benchmarks
    from embeddings.coherence import sync_score as sync_score
    from embeddings.coherence import sync_scores as sync_scores
    from embeddings.formats import load_vectors as load_vectors
    from embeddings.formats import save_vectors as save_vectors
    from embeddings.keyed import to_keyed_vectors as to_keyed_vectors
    from embeddings.picture import plot_vectors as plot_vectors
    from embeddings.training import train_embeddings as train_embeddings
    from embeddings.word_neighbours import word_neighbours as word_neighbours
    from experiments.study import plan_study as plan_study
    from experiments.study import run_study as run_study
    from parsing_ext.parse_tree import ParseTree as ParseTree
    from parsing_ext.parser import Parser as Parser
    from parsing_ext.training.library import cross_validate as cross_validate
    from parsing_ext.training.library import train_parser as train_parser
    from synparse.spacy_spans import add_spacy_extensions as add_spacy_extensions
    from treebanks.catalogue import find_data as find_data
    from treebanks.catalogue import get_data as get_data
    from treebanks.catalogue import list_data as list_data
    from treebanks.evalb.bootstrap import paired_bootstrap as paired_bootstrap
    from treebanks.evalb.report import evalb_report as evalb_report
    from treebanks.evalb.scoring import evalb as evalb
    from treebanks.nltk_api import read_trees as read_trees
    from treebanks.nltk_api import write_trees as write_trees
    from treebanks.support.errors import SynparseError as SynparseError
    from treebanks.support.progress import show_progress as show_progress
    from treebanks.tagged import count_tags as count_tags
    from treebanks.word_vectors import WordVectors as WordVectors

_HOMES = {
    "SynparseError": "treebanks.support.errors",
    "show_progress": "treebanks.support.progress",
    "read_trees": "treebanks.nltk_api",
    "write_trees": "treebanks.nltk_api",
    "evalb": "treebanks.evalb.scoring",
    "evalb_report": "treebanks.evalb.report",
    "paired_bootstrap": "treebanks.evalb.bootstrap",
    "train_embeddings": "embeddings.training",
    "WordVectors": "treebanks.word_vectors",
    "load_vectors": "embeddings.formats",
    "save_vectors": "embeddings.formats",
    "to_keyed_vectors": "embeddings.keyed",
    "count_tags": "treebanks.tagged",
    "sync_score": "embeddings.coherence",
    "sync_scores": "embeddings.coherence",
    "plot_vectors": "embeddings.picture",
    "word_neighbours": "embeddings.word_neighbours",
    "word_benchmarks": "embeddings.benchmark_scores",
    "read_benchmark": "embeddings.benchmark_files",
    "ParseTree": "parsing_ext.parse_tree",
    "Parser": "parsing_ext.parser",
    "add_spacy_extensions": "synparse.spacy_spans",
    "find_data": "treebanks.catalogue",
    "get_data": "treebanks.catalogue",
    "list_data": "treebanks.catalogue",
    "train_parser": "parsing_ext.training.library",
    "cross_validate": "parsing_ext.training.library",
    "run_study": "experiments.study",
    "plan_study": "experiments.study",
    "__version__": "treebanks.support.version",
}
__all__ = [name for name in _HOMES if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'synparse' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(_HOMES)
