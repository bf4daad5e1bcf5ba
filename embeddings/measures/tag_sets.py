"""Tag sets: which tags are major, and the category (coarse tag) of each."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, open_text

TagSetSource = StrPath | Mapping[str, str | Sequence[str]]

_MINOR = "minor"
_MOST_FOREIGN_TOKENS = 0.02


@dataclass(frozen=True)
class TagSet:
    name: str
    majors: dict[str, str]  # a tag in capitals -> its category
    minors: frozenset[str]

    @property
    def categories(self) -> list[str]:
        return list(dict.fromkeys(self.majors.values()))

    def category(self, tag: str) -> str | None:
        """None for a minor tag."""
        return self.majors.get(tag.upper())

    def knows(self, tag: str) -> bool:
        return tag.upper() in self.majors or tag.upper() in self.minors


def choose_tag_set(source: TagSetSource | None, tag_counts: Mapping[str, int]) -> TagSet:
    """The set named, read from a TOML file or given as a table; for None, the one that fits."""
    if source is None:
        return _recognise(tag_counts)
    tag_set = _from_table("custom", source) if isinstance(source, Mapping) else _load(source)
    if not any(map(tag_set.category, tag_counts)):
        raise SynparseError(
            f"none of the tags ({_commonest(tag_counts)}) is major in the tag set {tag_set.name}"
        )
    return tag_set


@cache
def _built_in() -> dict[str, TagSet]:
    tables = tomllib.loads((files("embeddings.measures") / "tag_sets.toml").read_text("utf-8"))
    return {name: _from_table(name, table) for name, table in tables.items()}


def _load(source: StrPath) -> TagSet:
    if built_in := _built_in().get(str(source).lower()):
        return built_in
    if not Path(source).exists():
        raise SynparseError(f"`tag_set` {source}: not a file, nor one of {', '.join(_built_in())}")
    try:
        with open_text(source) as stream:
            return _from_table(str(source), tomllib.loads(stream.read()))
    except tomllib.TOMLDecodeError as error:
        raise SynparseError(f'{source}: expected lines like noun = "NN NNS" ({error})') from error


def _from_table(name: str, table: Mapping[str, Any]) -> TagSet:
    categories: dict[str, str] = {}
    for category, listed in table.items():
        tags = listed.split() if isinstance(listed, str) else listed
        if not isinstance(tags, list | tuple | set) or not all(isinstance(t, str) for t in tags):
            raise SynparseError(f'{name}: {category} must list tags, as in noun = "NN NNS"')
        for tag in tags:
            if (other := categories.setdefault(tag.upper(), category)) != category:
                raise SynparseError(f"{name}: the tag {tag} is in both {other} and {category}")
    majors = {tag: category for tag, category in categories.items() if category != _MINOR}
    return TagSet(name, majors, frozenset(categories.keys() - majors.keys()))


def _recognise(tag_counts: Mapping[str, int]) -> TagSet:
    sets = _built_in().values()
    tokens = sum(n for tag, n in tag_counts.items() if any(map(str.isalpha, tag)))
    known = [sum(n for tag, n in tag_counts.items() if each.knows(tag)) for each in sets]
    best = list(sets)[known.index(max(known))]
    if max(known) <= tokens / 2 or not any(map(best.category, tag_counts)):
        raise SynparseError(
            f"the tags ({_commonest(tag_counts)}) are of no built-in tag set; "
            "list their major classes in a file and name it with `tag_set`"
        )
    foreign = {
        tag: n
        for tag, n in tag_counts.items()
        if not best.knows(tag) and any(each.category(tag) for each in sets)
    }
    if sum(foreign.values()) > _MOST_FOREIGN_TOKENS * tokens:
        raise SynparseError(
            f"the tags mix the {best.name} set with another ({_commonest(foreign)}); "
            "use corpora of one tag set, or name one with `tag_set`"
        )
    return best


def _commonest(tag_counts: Mapping[str, int]) -> str:
    return ", ".join(sorted(tag_counts, key=lambda tag: -tag_counts[tag])[:5])
