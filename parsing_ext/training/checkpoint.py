"""The state of training after a round, from which a later run carries on."""

from collections.abc import Iterable
from pathlib import Path

from parsing_ext.grammar.latent import Grammar
from parsing_ext.lexicon.lexicon import Substates
from parsing_ext.storage.archive import Fields, read_archive, write_archive
from parsing_ext.training.rounds import State
from treebanks.support.errors import SynparseError
from treebanks.support.files import StrPath, check_output, write_bytes

_FORMAT = 1


def check_checkpoint(path: StrPath, inputs: Iterable[object] = ()) -> None:
    """Refuse a place where training cannot write, or would replace anything but a checkpoint."""
    check_output(path, inputs)
    if Path(path).is_file() and Path(path).stat().st_size:
        try:
            with read_archive(path, "checkpoint", _FORMAT):
                pass
        except SynparseError as error:
            raise SynparseError(f"{error}; training would replace it, so move it first") from error


def save_checkpoint(path: Path, fingerprint: str, rounds: int, states: list[State]) -> None:
    fields: Fields = {"fingerprint": fingerprint, "rounds": rounds, "grammars": len(states)}
    for number, (grammar, substates, frequencies, paths) in enumerate(states):
        parts = [*grammar, *substates, frequencies, paths]
        fields |= {f"{number}/{place}": part for place, part in enumerate(parts)}
    with write_bytes(path) as stream:
        write_archive(stream, "checkpoint", _FORMAT, fields, compress=False)


def load_checkpoint(path: Path, fingerprint: str) -> tuple[int, list[State]]:
    """The rounds done and each grammar's state, if `fingerprint` names the same training run."""
    with read_archive(path, "checkpoint", _FORMAT) as archive:
        if archive["fingerprint"] != fingerprint:
            raise SynparseError(
                "it comes from other trees, vectors or settings; leave out `resume` to start anew"
            )
        states = []
        for number in range(archive["grammars"]):
            *parts, frequencies, paths = archive.part(number).arrays().values()
            cut = len(Grammar._fields)
            states.append(State(Grammar(*parts[:cut]), Substates(*parts[cut:]), frequencies, paths))
        return archive["rounds"], states
