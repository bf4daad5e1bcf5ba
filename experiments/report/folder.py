"""A study's folder of results, which is rewritten only when it is out of date."""

import json
from contextlib import suppress
from pathlib import Path

from experiments.report.results import Row
from experiments.running.cache import Cache
from experiments.spec.loading import Spec
from experiments.spec.sources import digest_of
from treebanks.support.files import write_bytes, write_text

_MANIFEST = ".manifest.json"


def write_results(
    folder: Path, spec: Spec, rows: list[Row], failures: list[str], cache: Cache
) -> list[str]:
    """Bring the folder up to date, and return the findings."""
    digest = digest_of([spec.text, rows, failures, _reporting_code()])
    with cache.lock(f"report-{digest_of(folder.name)}"):  # or two runs would mix their files
        earlier: set[str] = set()
        with suppress(OSError, ValueError, KeyError, TypeError):
            manifest = json.loads((folder / _MANIFEST).read_bytes())
            earlier = set(manifest["files"])
            if manifest["digest"] == digest and manifest["files"] == _stamps(folder, earlier):
                return manifest["findings"]
        # Imported late, since a finished study needs neither matplotlib nor the statistics.
        from experiments.report.documents import build_documents

        findings, files = build_documents(spec, rows, failures, cache)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with write_bytes(folder / name) as stream:
                stream.write(content)
        for file in folder.glob("*/*"):  # a table of an earlier spec would pass for a current one
            if file.relative_to(folder).as_posix() in earlier - set(files):
                file.unlink()
        stamps = _stamps(folder, set(files))
        with write_text(folder / _MANIFEST) as text:
            json.dump({"digest": digest, "findings": findings, "files": stamps}, text)
        return findings


def _stamps(folder: Path, names: set[str]) -> dict[str, list[int]]:
    stats = {name: (folder / name).stat() for name in sorted(names)}
    return {name: [stat.st_size, stat.st_mtime_ns] for name, stat in stats.items()}


def _reporting_code() -> list[str]:
    """Reports are cheap, so any change to what writes them counts as a new version."""
    here = Path(__file__).parent
    files = [*sorted(here.rglob("*.py")), here / "page.html", here.parent / "statistics.py"]
    return [file.read_text("utf-8") for file in files]
