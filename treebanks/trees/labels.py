"""What labels say, and the names that treebanks give to marks."""

import re

ROOT_LABELS = frozenset({"", "ROOT", "TOP", "VROOT", "S1"})
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ROUND_BRACKETS = tuple(BRACKETS)[:2]
ROUND_BRACKET_NAMES = {ord(BRACKETS[name]): name for name in ROUND_BRACKETS}  # for `translate`
SPEECH_UNIT_MARKS = ("/", "/-", "-/")

_CATEGORY = re.compile(r"-[^-]+-|multi-sentence|.?[^-=^|#;]*")  # the second is Keyaki's


def category(label: str) -> str:
    """The label without function tags, indices or features: NP for `NP-SBJ=2`."""
    return str(_CATEGORY.findall(label)[0])
