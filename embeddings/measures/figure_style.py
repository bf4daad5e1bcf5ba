"""What every figure has in common, so that the same data give the same file."""

NO_DATE: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Names stay text, even with a `$`.
STYLE = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "synparse"}
