"""Word embeddings, their syntactic coherence, and a parser that uses them.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embeddings.files.keyed import to_keyed_vectors as to_keyed_vectors
    from embeddings.files.load_save import load_vectors as load_vectors
    from embeddings.files.load_save import save_vectors as save_vectors
    from embeddings.measures.benchmark_files import read_benchmark as read_benchmark
    from embeddings.measures.benchmark_scores import word_benchmarks as word_benchmarks
    from embeddings.measures.picture import plot_vectors as plot_vectors
    from embeddings.measures.sync_score import sync_score as sync_score
    from embeddings.measures.sync_score import sync_scores as sync_scores
    from embeddings.measures.word_neighbours import word_neighbours as word_neighbours
    from embeddings.training import train_embeddings as train_embeddings
    from experiments.study import plan_study as plan_study
    from experiments.study import run_study as run_study
    from parsing_ext.api.parse_tree import ParseTree as ParseTree
    from parsing_ext.api.parser import Parser as Parser
    from parsing_ext.api.train import cross_validate as cross_validate
    from parsing_ext.api.train import train_parser as train_parser
    from synparse.spacy.spans import add_spacy_extensions as add_spacy_extensions
    from synparse.trees import read_trees as read_trees
    from synparse.trees import write_trees as write_trees
    from treebanks.data.catalogue import find_data as find_data
    from treebanks.data.catalogue import get_data as get_data
    from treebanks.data.catalogue import list_data as list_data
    from treebanks.evalb.bootstrap import paired_bootstrap as paired_bootstrap
    from treebanks.evalb.program.report import evalb_report as evalb_report
    from treebanks.evalb.scoring import evalb as evalb
    from treebanks.formats.read_tagged import count_tags as count_tags
    from treebanks.support.errors import SynparseError as SynparseError
    from treebanks.support.progress import show_progress as show_progress
    from treebanks.vectors.word_vectors import WordVectors as WordVectors

_HOMES = {
    "SynparseError": "treebanks.support.errors",
    "show_progress": "treebanks.support.progress",
    "read_trees": "synparse.trees",
    "write_trees": "synparse.trees",
    "evalb": "treebanks.evalb.scoring",
    "evalb_report": "treebanks.evalb.program.report",
    "paired_bootstrap": "treebanks.evalb.bootstrap",
    "train_embeddings": "embeddings.training",
    "WordVectors": "treebanks.vectors.word_vectors",
    "load_vectors": "embeddings.files.load_save",
    "save_vectors": "embeddings.files.load_save",
    "to_keyed_vectors": "embeddings.files.keyed",
    "count_tags": "treebanks.formats.read_tagged",
    "sync_score": "embeddings.measures.sync_score",
    "sync_scores": "embeddings.measures.sync_score",
    "plot_vectors": "embeddings.measures.picture",
    "word_neighbours": "embeddings.measures.word_neighbours",
    "word_benchmarks": "embeddings.measures.benchmark_scores",
    "read_benchmark": "embeddings.measures.benchmark_files",
    "ParseTree": "parsing_ext.api.parse_tree",
    "Parser": "parsing_ext.api.parser",
    "add_spacy_extensions": "synparse.spacy.spans",
    "find_data": "treebanks.data.catalogue",
    "get_data": "treebanks.data.catalogue",
    "list_data": "treebanks.data.catalogue",
    "train_parser": "parsing_ext.api.train",
    "cross_validate": "parsing_ext.api.train",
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
