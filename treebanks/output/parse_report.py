"""Progress while parsing, and a count of the sentences that need a second look."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext

from treebanks.support.progress import log, task
from treebanks.text.sentence import Parse

_NAMED = 20  # lines, or tags
_FLAGS = {
    "fallback": "got a flat fallback tree",
    "tags_ignored": "could not be parsed with the supplied tags, which were ignored",
}


def reported(parses: Iterable[Parse], show_progress: bool) -> Iterator[Parse]:
    """Pass the parses on. A progress bar would garble trees that go to the same terminal."""
    counts = dict.fromkeys(_FLAGS, 0)
    lines: dict[str, list[str]] = {flag: [] for flag in _FLAGS}
    total = 0
    unknown: dict[str, None] = {}
    with task("Sentences parsed") if show_progress else nullcontext(lambda _: None) as advance:
        for parse in parses:
            total += parse.tree is not None
            if len(unknown) <= _NAMED:
                unknown |= dict.fromkeys(parse.unknown_tags)
            for flag in _FLAGS:
                if getattr(parse, flag):
                    counts[flag] += 1
                    if counts[flag] <= _NAMED:
                        line, file = parse.sentence.line, parse.sentence.origin.file
                        lines[flag].append(f"{line} of {file}" if file else str(line))
            advance(1)
            yield parse
    for flag, count in counts.items():
        if count:
            named = ", ".join(lines[flag]) + ", …" * (count > _NAMED)
            where = f"line{'s' * (count > 1)} {named}"
            log.warning(f"{count:,} of {total:,} sentences {_FLAGS[flag]} ({where}).")
    if unknown:
        named = ", ".join(map(repr, list(unknown)[:_NAMED])) + ", …" * (len(unknown) > _NAMED)
        log.warning(f"Tags that the model does not have: {named}.")
