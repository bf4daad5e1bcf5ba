"""Opening what the first release pickled: the one place that knows its modules' names.

A pickle names each class by its module. When Python cannot find one of the modules below, it gets
a stand-in that holds only the classes which a pickle can name.
"""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old module: where its classes are now, and the classes. `Old=New` marks a new name.
_MOVED = {
    "treebanks.catalogue": ("treebanks.data.catalogue", "Dataset"),
    "treebanks.evalb.report": ("treebanks.evalb.program.report", "Report"),
    "treebanks.ngram_subwords": ("treebanks.vectors.ngrams", "NgramSubwords"),
    "treebanks.subwords": ("treebanks.vectors.affixes", "Subwords"),
    "treebanks.token_habits": ("treebanks.text.habits", "TokenHabits"),
    "treebanks.word_vectors": ("treebanks.vectors.word_vectors", "WordVectors"),
    "embeddings.benchmark_files": ("embeddings.measures.benchmark_files", "Benchmark Item"),
    "embeddings.benchmark_scores": (
        "embeddings.measures.benchmark_scores",
        "BenchmarkScore BenchmarkScores",
    ),
    "embeddings.coherence": (
        "embeddings.measures.sync_score",
        "Score=MeanScore SizeScore SyncScore",
    ),
    "embeddings.keyed": ("embeddings.files.keyed", "SubwordKeyedVectors"),
    "embeddings.word_neighbours": (
        "embeddings.measures.word_neighbours",
        "Neighbour Neighbourhood",
    ),
    "parsing_ext.grammar.gaps": ("parsing_ext.gaps", "GapNetwork"),
    "parsing_ext.inference.calibration": ("parsing_ext.calibration", "Calibration"),
    "parsing_ext.parser": ("parsing_ext.api.released_pickle", "Parser=parser_of"),
    "parsing_ext.spans.scorer": (
        "parsing_ext.api.released_pickle",
        "SpanScorer=scorer_fields Inventory",
    ),
    "synparse.spacy_component": ("synparse.spacy.component", "Component"),
}


class _StandIns:
    """Both a finder and a loader, in the terms of `importlib`."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home, names = _MOVED[module.__name__]
        __import__(home)
        for old, _, new in (name.partition("=") for name in names.split()):
            setattr(module, old, getattr(sys.modules[home], new or old))


def allow_old_pickles() -> None:
    sys.meta_path.append(_StandIns())
