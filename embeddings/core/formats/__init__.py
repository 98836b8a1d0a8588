"""The formats that vectors can be written in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from embeddings.core.errors import InputError
from embeddings.core.formats import npz, projector, respelling, safetensors, static_model, word2vec
from embeddings.core.vectors import Vectors


def _lose_tables(vectors: Vectors) -> list[str]:
    if vectors.distilled:
        return ["The pairs and word pieces are not part of this format."]
    return ["The n-gram table is not part of this format."] if vectors.subwords else []


@dataclass(frozen=True)
class Export:
    extension: str
    title: str
    blocks: Callable[[Vectors], Iterator[bytes]]
    needs: tuple[str, ...] = ("dense",)
    # Writes a second file, called NAME-metadata.EXTENSION.
    beside: Callable[[Vectors], Iterator[bytes]] | None = None
    # Sentences on the parts that a user would expect in the file, but that it cannot hold.
    losses: Callable[[Vectors], list[str]] = _lose_tables
    # The format's rule for the words that it cannot hold. A format without one holds every word.
    spelling: respelling.Spelling | None = None

    def changes(self, vectors: Vectors) -> list[str]:
        """Sentences on the words that will not come back as they are when the file is imported."""
        return respelling.described(vectors.words, self.spelling) if self.spelling else []

    def notes(self, vectors: Vectors) -> list[str]:
        """Everything to tell someone who saves these vectors in this format."""
        return [*self.losses(vectors), *self.changes(vectors)]

    def save(self, vectors: Vectors, path: Path) -> None:
        """Any file at `path` is replaced only once the new one is complete."""
        vectors.require(self.needs)
        write_whole(path, self.blocks(vectors))
        if self.beside:
            write_whole(path_beside(path), self.beside(vectors))


def path_beside(path: Path) -> Path:
    return path.with_name(f"{path.stem}-metadata{path.suffix}")


def write_whole(path: Path, blocks: Iterator[bytes]) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(blocks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


EXPORTS = {
    export.extension: export
    for export in [
        Export("vec", "word2vec text", word2vec.write_text, spelling=respelling.without_spaces),
        Export("bin", "word2vec binary", word2vec.write_binary, spelling=respelling.without_spaces),
        Export("txt", "GloVe text", word2vec.write_glove, spelling=respelling.without_spaces),
        Export("zip", "Embedding Projector", projector.write_pair, spelling=respelling.on_one_line),
        Export(
            "safetensors", "safetensors, for torch", safetensors.write, losses=safetensors.losses
        ),
        Export(
            "npz", "NumPy arrays, with every part", npz.write, needs=(), losses=lambda vectors: []
        ),
    ]
}

# This is a model for other programs. Unlike the formats above, it is not imported again.
STATIC_MODEL = Export(
    "model.zip",
    "sentence-transformers and model2vec",
    static_model.write,
    needs=("distilled",),
    losses=static_model.losses,
)
DOWNLOADS = EXPORTS | {"model": STATIC_MODEL}

# When we write to disk, the Projector's two files do not have to be zipped.
_PROJECTOR_FILES = Export(
    "tsv",
    "Embedding Projector",
    projector.write_rows,
    beside=projector.write_words,
    spelling=respelling.on_one_line,
)


def export_for(path: Path) -> Export:
    if path.name.lower().endswith(f".{STATIC_MODEL.extension}"):
        return STATIC_MODEL
    extension = path.suffix.lower().removeprefix(".")
    export = _PROJECTOR_FILES if extension == "tsv" else EXPORTS.get(extension)
    if export is None:
        endings = ", ".join(f".{extension}" for extension in [*EXPORTS, "tsv"])
        raise InputError(
            f"The name {path.name} does not say which format to write; end it in one of {endings}."
        )
    return export
