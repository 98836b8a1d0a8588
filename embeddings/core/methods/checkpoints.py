"""Saves a run between epochs, so that after a crash it can resume and give the same result."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from embeddings.core.methods.losses import LossTally
from embeddings.core.run import Run
from embeddings.core.system import folders

FORMAT = "firth-checkpoint"
# Raise this when a trainer's state or its use of random numbers changes.
VERSION = 1

Arrays = Mapping[str, np.ndarray]


class State(Protocol):
    """Everything that training changes, except the random generator and the `LossTally`."""

    def arrays(self) -> Arrays: ...

    def restore(self, saved: Arrays) -> None: ...


class Tables:
    """State that is changed in place."""

    def __init__(self, *tables: np.ndarray) -> None:
        self.tables = {str(number): table for number, table in enumerate(tables)}

    def arrays(self) -> Arrays:
        return self.tables

    def restore(self, saved: Arrays) -> None:
        for name, table in self.tables.items():
            np.copyto(table, saved[name])


def saved_state(run: Run) -> dict[str, Any] | None:
    """The manifest of the checkpoint to resume from, or None. A checkpoint of another version is
    ignored, so the run starts from the beginning."""
    manifest = folders.read_json(run.resume_from / folders.MANIFEST) if run.resume_from else {}
    return (
        manifest if (manifest.get("format"), manifest.get("version")) == (FORMAT, VERSION) else None
    )


def epochs(tally: LossTally, rng: np.random.Generator, state: State) -> Iterator[int]:
    """Yield the number of each remaining epoch, after restoring any checkpoint. When the caller has
    trained an epoch, this records its loss and lets the run save a checkpoint."""
    run = tally.run
    if run.resume_from and (saved := saved_state(run)):
        state.restore(
            {name: folders.map_npy(run.resume_from / f"{name}.npy") for name in saved["arrays"]}
        )
        rng.bit_generator.state = saved["rng"]
        tally.resume(saved["tally"])

    def write(folder: Path) -> None:
        arrays = state.arrays()
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        fields = {"rng": rng.bit_generator.state, "tally": tally.state(), "facts": run.facts}
        folders.write_manifest(folder, FORMAT, VERSION, arrays=list(arrays), **fields)

    while tally.epoch < tally.epochs:
        yield tally.epoch
        tally.end_epoch()
        if tally.epoch < tally.epochs:
            run.checkpoint(write)
