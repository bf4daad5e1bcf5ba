"""The library's messages name keywords. Here they become the flags of the running command."""

import logging
import re
from functools import cached_property
from typing import Any

_KEYWORD = re.compile(r"`(\w+)(?:='([\w-]+)')?`")
_RENAMED = {"k": "k-best", "from_model": "from"}


class FlagNames(logging.Filter):
    """A keyword that the command has no flag for, such as a key of a study's spec, stays."""

    def __init__(self, commands: list[str]) -> None:
        self._commands = commands

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _KEYWORD.sub(self._flag, record.getMessage()), None
        return True

    def _flag(self, keyword: re.Match[str]) -> str:
        flag = "--" + _RENAMED.get(keyword[1], keyword[1].replace("_", "-"))
        return " ".join(filter(None, [flag, keyword[2]])) if flag in self._flags else keyword[0]

    @cached_property
    def _flags(self) -> set[str]:
        from typer.main import get_command

        from synparse.cli.app import build_app

        group: Any = get_command(build_app(self._commands))
        return {f for each in group.commands.values() for param in each.params for f in param.opts}
