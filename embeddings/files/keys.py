"""Keys that word2vec cut short, which it does at a number of bytes and so inside a character."""

import codecs
import re

from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath

KEEP_BYTES = "surrogateescape"
_LONG_KEY = 48  # bytes; word2vec cuts at 98, and word2phrase at 58
_BYTES = re.compile("[\udc80-\udcff]+")
# The start of a UTF-8 character, at the end of a word or of word2phrase's first half.
_CUT = re.compile(
    "([\udcc2-\udcf4]|[\udce0-\udcf4][\udc80-\udcbf]|[\udcf0-\udcf4][\udc80-\udcbf]{2})(?![^ \t_])"
)


def mend_cuts(text: str) -> str:
    """Text decoded with `KEEP_BYTES`, with U+FFFD for each cut; any other stray byte is an error.

    Latin-1's `café` ends like a cut word too, but it is too short to be one.
    """

    def mend(stray: re.Match[str]) -> str:
        word = text[: stray.start()].rpartition(" ")[2]
        if not _CUT.match(text, stray.start()) or len(word.encode(errors=KEEP_BYTES)) < _LONG_KEY:
            raise UnicodeError
        return "\N{REPLACEMENT CHARACTER}"

    return text if text.isascii() else _BYTES.sub(mend, text)


def codec_name(encoding: str) -> str:
    """The encoding of a key in a binary file, where U+FEFF is no byte-order mark."""
    try:
        return codecs.lookup(encoding).name.removesuffix("-sig")
    except LookupError as error:
        raise SynparseError(f"unknown `encoding` {encoding!r}") from error


def decode_keys(keys: list[bytes], path: StrPath, encoding: str) -> list[str]:
    name = codec_name(encoding)
    words: list[str] = []
    try:
        for key in keys:
            words.append(mend_cuts(key.decode(name, KEEP_BYTES)))
    except UnicodeError as error:
        raise SynparseError(
            f"{path}: word {len(words) + 1:,} is not {name} text; "
            "name its encoding with `encoding` (such as latin-1)"
        ) from error
    return words
