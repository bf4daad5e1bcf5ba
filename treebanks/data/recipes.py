"""From the makers' files to the layout of the data folder. No archive is unpacked to disk."""

import hashlib
import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from treebanks.data.tables import read_table
from treebanks.data.text_recipes import EXTRACTORS, write_lines
from treebanks.support.files import write_bytes, write_text

Downloads = dict[str, list[Path]]

_WSJ_SPLITS = {"train": slice(3000), "dev": slice(3000, 3400), "test": slice(3400, None)}
_TEI = "{http://www.tei-c.org/ns/1.0}"
_TEI_PARAGRAPHS = {f"{_TEI}p", f"{_TEI}head", f"{_TEI}l"}


def _join(downloads: Downloads, folder: Path) -> None:
    for name, parts in downloads.items():
        with write_bytes(folder / name) as stream:
            stream.writelines(part.read_bytes() for part in parts)


def _raw_trees(text: bytes) -> list[bytes]:
    """Each tree on one line. In these corpora a tree, and nothing else, opens at the margin."""
    return [b" ".join(tree.split()) for tree in re.split(rb"(?m)^(?=\()", text)[1:]]


def _split_wsj_sample(downloads: Downloads, folder: Path) -> None:
    with zipfile.ZipFile(downloads["archive"][0]) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".mrg"))
        trees = [tree for name in names for tree in _raw_trees(archive.read(name))]
    for split, part in _WSJ_SPLITS.items():
        with write_bytes(folder / f"{split}.mrg") as stream:
            stream.writelines(tree + b"\n" for tree in trees[part])


def fingerprint(tree: bytes) -> str:
    return hashlib.sha256(b"".join(tree.split())).hexdigest()[:10]


def _split_masc(downloads: Downloads, folder: Path) -> None:
    """A file goes to the held-out part that it shares a fingerprinted tree with, else to train."""
    held_out = read_table("pins.toml")["masc-held-out"]
    splits: dict[str, list[bytes]] = {"train": [], "dev": [], "test": []}
    for text in _masc_files(downloads["archive"][0]):
        marks = set(map(fingerprint, _raw_trees(text)))
        split = next((name for name, known in held_out.items() if marks & set(known)), "train")
        splits[split].append(text)
    for split, texts in splits.items():
        with write_bytes(folder / f"{split}.mrg") as stream:
            stream.writelines(text + b"\n" for text in texts)


def _masc_files(path: Path) -> Iterator[bytes]:
    """The treebank files in name order, less the Wall Street Journal's, which are licensed."""
    with tarfile.open(path) as archive:
        texts = {
            member.name: stream.read()
            for member in archive
            if member.isfile()
            and not PurePosixPath(member.name).name.startswith((".", "wsj_"))
            and (stream := archive.extractfile(member))
        }
    return (texts[name] for name in sorted(texts) if texts[name].lstrip().startswith(b"("))


def _tei_to_text(downloads: Downloads, target: Path) -> None:
    with write_text(target) as stream:
        for novel in downloads["novels"]:
            for element in ElementTree.parse(novel).iterfind(f".//{_TEI}body//*"):
                if element.tag in _TEI_PARAGRAPHS and (
                    words := "".join(element.itertext()).split()
                ):
                    stream.write(" ".join(words) + "\n")


def _zip_to_tar(downloads: Downloads, target: Path) -> None:
    with (
        zipfile.ZipFile(downloads["archive"][0]) as source,
        write_bytes(target) as stream,
        tarfile.open(fileobj=stream, mode="w|") as archive,
    ):
        for entry in source.infolist():
            if not entry.is_dir():
                member = tarfile.TarInfo(entry.filename)
                member.size = entry.file_size
                archive.addfile(member, io.BytesIO(source.read(entry)))


RECIPES: dict[str, Callable[[Downloads, Path], None]] = {
    "join": _join,
    "wsj-sample": _split_wsj_sample,
    "masc": _split_masc,
    "tei": _tei_to_text,
    "repack": _zip_to_tar,
    **{name: partial(write_lines, extract) for name, extract in EXTRACTORS.items()},
}
