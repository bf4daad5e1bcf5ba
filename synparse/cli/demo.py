"""`synparse demo`."""

from pathlib import Path

from synparse.cli.options import Jobs


def command(jobs: Jobs = None) -> None:
    """Train vectors and parsers on a small bundled sample, and score them.

    Example: synparse demo
    """
    from synparse.demo import run_demo

    for line in run_demo(Path(__file__).parent.parent / "sample", jobs):
        print(line, flush=True)
