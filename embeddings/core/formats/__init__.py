"""The formats that vectors can be written in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from embeddings.core.errors import InputError
from embeddings.core.formats import npz, word2vec
from embeddings.core.vectors import Vectors


@dataclass(frozen=True)
class Export:
    extension: str
    title: str
    blocks: Callable[[Vectors], Iterator[bytes]]
    needs: tuple[str, ...] = ("dense",)

    def save(self, vectors: Vectors, path: Path) -> None:
        """Whatever was at `path` stays until the new file is whole."""
        vectors.require(self.needs)
        partial = path.with_name(f".{path.name}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(self.blocks(vectors))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


EXPORTS = {
    export.extension: export
    for export in [
        Export("vec", "word2vec text", word2vec.write_text),
        Export("bin", "word2vec binary", word2vec.write_binary),
        Export("npz", "NumPy arrays", npz.write, needs=()),
    ]
}


def export_for(path: Path) -> Export:
    export = EXPORTS.get(path.suffix.lower().removeprefix("."))
    if export is None:
        endings = ", ".join(f".{extension}" for extension in EXPORTS)
        raise InputError(
            f"The name {path.name} tells no vector format; end it in one of {endings}."
        )
    return export
