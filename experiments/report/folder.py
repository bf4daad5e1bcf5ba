"""A study's folder of results, which is rewritten only when it is out of date."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from experiments.report.results import Row
from experiments.running.cache import Cache
from experiments.spec.loading import Spec
from experiments.spec.sources import digest_of
from treebanks.support.errors import SynparseError
from treebanks.support.files import check_output, write_bytes, write_text

_MANIFEST = ".manifest.json"  # whose folder it is, and the marks that each file of ours may have
_ALWAYS = ("report.html", "report.md", "results.csv", "spec.toml")
_PACKAGE = Path(__file__).resolve().parent.parent


def check_results(folder: Path, spec: Spec) -> None:
    """Refuse, before any work, a folder in which the results would replace someone else's."""
    manifest = _read_manifest(folder)
    parts = (
        f"{kind}/{file.name}"
        for kind in ("tables", "figures")
        for file in sorted((folder / kind).glob("*"))
        if file.name.startswith(tuple(f"{name}_" for name in spec.experiments))
    )
    _check_files(folder, spec, manifest, [*_ALWAYS, *(manifest["files"] or parts)])


def write_results(
    folder: Path, spec: Spec, rows: list[Row], failures: list[str], cache: Cache
) -> list[str]:
    """Bring the folder up to date, and return the findings."""
    owner = _owner(folder, spec)
    digest = digest_of([owner, spec.text, rows, failures, _reporting_code()])
    with cache.lock(f"report-{digest_of(folder.name)}"):  # or two runs would mix their files
        manifest = _read_manifest(folder)
        earlier = manifest["files"]
        intact = {name for name, marks in earlier.items() if _is_ours(folder / name, marks)}
        if manifest.get("digest") == digest and intact == earlier.keys():
            return manifest["findings"]
        # Imported late, since a finished study needs neither matplotlib nor the statistics.
        from experiments.report.documents import build_documents

        findings, files = build_documents(spec, rows, failures, cache)
        _check_files(folder, spec, manifest, list(files))
        marks = {name: [_mark(content)] for name, content in files.items()}
        # Old and new are both ours until the end, so that a rerun can mend a stopped run.
        either = {name: earlier.get(name, []) + marks.get(name, []) for name in earlier | marks}
        folder.mkdir(exist_ok=True)
        _write_manifest(folder, spec=owner, files=either)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            with write_bytes(folder / name) as stream:
                stream.write(content)
        for file in folder.glob("*/*"):  # a table of an earlier spec would pass for a current one
            if file.relative_to(folder).as_posix() in intact - files.keys():
                file.unlink()
        _write_manifest(folder, spec=owner, files=marks, digest=digest, findings=findings)
        return findings


def _check_files(folder: Path, spec: Spec, manifest: dict[str, Any], names: list[str]) -> None:
    remedy = "move it, or choose another `output`"
    owner, copy = _owner(folder, spec), folder / "spec.toml"
    same_text = copy.is_file() and copy.read_bytes() == spec.text.encode(errors="replace")
    if manifest.get("spec", owner) != owner and not same_text:
        raise SynparseError(f"{folder} holds the results of another spec of that name; {remedy}")
    for name in names:
        if (file := folder / name).exists():
            check_output(file)
            if not _is_ours(file, manifest["files"].get(name, [])):
                cause = "has been edited" if name in manifest["files"] else "is not the study's"
                raise SynparseError(f"{file} {cause}, and would be replaced; {remedy}")


def _owner(folder: Path, spec: Spec) -> str:
    """The spec's path, in a form that lasts when the project or the installation moves."""
    path = spec.path.parent.resolve() / spec.path.name
    shipped = path.is_relative_to(_PACKAGE)
    return path.stem if shipped else Path(os.path.relpath(path, folder.resolve())).as_posix()


def _mark(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _is_ours(file: Path, marks: list[str | int]) -> bool:
    """The manifest of the first release marks a file by its size."""
    return file.is_file() and (_mark(file.read_bytes()) in marks or file.stat().st_size in marks)


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        return manifest | {"files": {name: list(m) for name, m in manifest["files"].items()}}
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return {"files": {}}


def _write_manifest(folder: Path, **fields: Any) -> None:
    with write_text(folder / _MANIFEST) as text:
        json.dump(fields, text)


def _reporting_code() -> list[str]:
    """Reports are cheap, so any change to what writes them counts as a new version."""
    here = Path(__file__).parent
    files = [*sorted(here.rglob("*.py")), here / "page.html"]
    return [file.read_text("utf-8") for file in files]
