"""The state of training after a round, from which a later run carries on."""

from pathlib import Path

import numpy as np

from parsing_ext.grammar.latent import Grammar
from parsing_ext.lexicon.lexicon import Substates
from parsing_ext.storage.archive import read_archive, write_archive
from parsing_ext.training.rounds import State
from treebanks.support.errors import SynparseError

_FORMAT = 1


def save_checkpoint(path: Path, fingerprint: str, rounds: int, states: list[State]) -> None:
    arrays: dict[str, np.ndarray] = {}
    for number, (grammar, substates, frequencies, paths) in enumerate(states):
        parts = [*grammar, *substates, frequencies, paths]
        arrays |= {f"{number}/{place}": part for place, part in enumerate(parts)}
    header = {"fingerprint": fingerprint, "rounds": rounds, "grammars": len(states)}
    write_archive(path, "checkpoint", _FORMAT, header, arrays, compress=False)


def load_checkpoint(path: Path, fingerprint: str) -> tuple[int, list[State]]:
    """The rounds done and each grammar's state, if `fingerprint` names the same training run."""
    with read_archive(path, "checkpoint", _FORMAT) as archive:
        if archive.header["fingerprint"] != fingerprint:
            raise SynparseError(
                "it comes from other trees, vectors or settings; leave out --resume to start anew"
            )
        states = []
        for number in range(archive.header["grammars"]):
            *parts, frequencies, paths = archive.group(f"{number}/").values()
            cut = len(Grammar._fields)
            states.append(State(Grammar(*parts[:cut]), Substates(*parts[cut:]), frequencies, paths))
        return archive.header["rounds"], states
