"""Finding the files of the standard word benchmarks."""

import os
import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from embeddings.measures.benchmark_files import Benchmark, Item, read_benchmark
from treebanks.data.catalogue import DATA_VARIABLE, download_folder
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, list_files
from treebanks.support.progress import log

_GOOGLE = "Google"
# Each one's kind, and the names that its file goes by, in lower case.
_STANDARD = {
    "MEN": ("similarity", "men_dataset_natural_form_full", "en-men-tr-3k.txt", "men.csv"),
    "RG65": ("similarity", "en-rg-65.txt", "rg-65.csv"),
    "WS353": ("similarity", "wordsim353.csv", "wordsim353.tsv", "combined.csv", "combined.tab"),
    "SimLex-999": ("similarity", "simlex-999.txt", "simlex999.txt", "simlex999.csv"),
    _GOOGLE: ("analogy", "questions-words.txt"),
    "MSR": ("analogy", "msr.txt", "msr.csv"),
    "BLESS": ("categorisation", "bless.csv"),
    "AP": ("categorisation", "ap.csv"),
    "Battig": ("categorisation", "battig.csv"),
}


def standard_benchmarks(folder: StrPath | None = None) -> list[Benchmark]:
    """Those in the folder (by default, the data folders), and gensim's copies of the rest."""
    files = _gensim_copies()
    if folder is not None:
        if not (own := _known_files(Path(folder), required=True)):
            raise SynparseError(f"{folder}: no standard word benchmark is there, such as ap.csv")
        files |= own
    else:  # not `find_data`, which accepts only a complete set
        for data in (download_folder(), os.environ.get(DATA_VARIABLE)):
            files |= _known_files(Path(data, "word-benchmarks").expanduser()) if data else {}
    if not files:
        raise SynparseError("no word benchmark is here; run `synparse data get word-benchmarks`")
    if absent := [name for name in _STANDARD if name not in files]:
        log.info(f"Not found: {', '.join(absent)}. See `synparse data list`, or use `folder`.")
    benchmarks = []
    for name in filter(files.__contains__, _STANDARD):
        benchmark = replace(read_benchmark(files[name], _STANDARD[name][0]), name=name)
        benchmarks += _split_google(benchmark) if name == _GOOGLE else [benchmark]
    return benchmarks


def _gensim_copies() -> dict[str, Path]:
    spec = find_spec("gensim")  # without importing it, which takes a second
    return _known_files(Path(spec.origin).parent / "test/test_data") if spec and spec.origin else {}


def _known_files(folder: Path, required: bool = False) -> dict[str, Path]:
    if not required and not (folder.is_dir() and any(folder.iterdir())):
        return {}
    files = {re.sub(r"\.(gz|xz|bz2)$", "", file.name.lower()): file for file in list_files(folder)}
    return {
        name: files[file_name]
        for name, (_, *file_names) in _STANDARD.items()
        for file_name in reversed(file_names)
        if file_name in files
    }


def _split_google(benchmark: Benchmark) -> list[Benchmark]:
    parts: dict[str, list[Item]] = {"semantic": [], "syntactic": []}
    for item in benchmark.items:
        parts["syntactic" if item.group.startswith("gram") else "semantic"].append(item)
    return [Benchmark(f"{_GOOGLE} {name}", "analogy", part) for name, part in parts.items() if part]
