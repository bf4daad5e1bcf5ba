"""What a node's label says."""

import re

ROOT_LABELS = frozenset({"", "ROOT", "TOP", "VROOT", "S1"})

_CATEGORY = re.compile(r"-[^-]+-|multi-sentence|.?[^-=^|#;]*")  # the second is Keyaki's


def category(label: str) -> str:
    """The label without function tags, indices or features: NP for `NP-SBJ=2`."""
    return str(_CATEGORY.findall(label)[0])
