"""What labels say, and the names that treebanks give to marks."""

import re

ROOT_LABELS = frozenset({"", "ROOT", "TOP", "VROOT", "S1"})
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ROUND_BRACKETS = tuple(BRACKETS)[:2]
ROUND_BRACKET_NAMES = {ord(BRACKETS[name]): name for name in ROUND_BRACKETS}  # for `translate`
SPEECH_UNIT_MARKS = ("/", "/-", "-/")

_CATEGORY = re.compile(r"-[^-]+-|multi-sentence|.?[^-=^|#;]*")  # the second is Keyaki's
_FEATURES = re.compile(r"[\^|#;].*")
_SUFFIX = re.compile(r"([-=])(?:([0-9]{1,9})(?![^-=])|([^-=]+))")


def category(label: str) -> str:
    """The label without function tags, indices or features: NP for `NP-SBJ=2`."""
    return str(_CATEGORY.findall(label)[0])


def suffixes(label: str) -> tuple[tuple[str, ...], int | None, int | None]:
    """The function tags, index and gap index: `("SBJ",)`, 1 and 2 for `NP-SBJ-1=2`."""
    found = _SUFFIX.findall(_FEATURES.sub("", label.removeprefix(category(label))))
    indices = {mark: int(digits) for mark, digits, _ in found if digits}
    return tuple(tag for _, _, tag in found if tag), indices.get("-"), indices.get("=")
