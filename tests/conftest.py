from types import SimpleNamespace

import pytest

from synparse.cli import main


@pytest.fixture
def cli(capsys):
    """Run a command in this process; the result has `status`, `out` and `err`."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code or 0
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
