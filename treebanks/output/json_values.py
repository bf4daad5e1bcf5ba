"""Our results and users' fields as strict JSON."""

import json
import math
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def to_json(value: Any) -> str:
    try:
        return _encode(value)
    except ValueError:  # a user's field has NaN, which Python writes and JSON lacks
        return _encode(json.loads(json.dumps(value), parse_constant=lambda _: None))


def rounded(value: float | None) -> float | None:
    return round(float(value), 4) if value is not None and math.isfinite(value) else None
