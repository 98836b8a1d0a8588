"""What Firth adds to .npz and .safetensors files, so that saving a vector set loses nothing.

The additions are the optional arrays of `Vectors` and a description in JSON. Other programs ignore
them. A file may come from anywhere, so everything in it is checked before it is used.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.text.options import TextOptions
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.vectors import Vectors

VERSION = 1
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def has_more_than_rows(vectors: Vectors) -> bool:
    return vectors.parts != ["dense"] or bool(vectors.training or vectors.stop_words)


def optional_arrays(vectors: Vectors) -> dict[str, np.ndarray]:
    arrays = vectors.arrays().items()
    return {name: array for name, array in arrays if not name.startswith(("rows", "lengths"))}


def describe(vectors: Vectors, left_out: Sequence[str] = ()) -> str:
    more = {"version": VERSION, "training": vectors.training.as_dict(), "left_out": left_out}
    return json.dumps(vectors.description() | more, ensure_ascii=False)


def restore(
    name: str, words: list[str], arrays: Mapping[str, np.ndarray], described: str
) -> tuple[Vectors, list[str]]:
    """The vectors, and notes on the parts that the file's writer had to leave out."""
    try:
        description = json.loads(described)
        if description["version"] > VERSION:
            raise InputError(f"A newer Firth wrote {name}; upgrade Firth to open it.")
        _check_text([words, description])
        vectors = Vectors.assemble(words, _without_lengths(arrays), description)
        vectors.training = _checked_record(description["training"])
        _check_arrays(vectors)
        _check_tokenizing(vectors)
        return vectors, [lacks(part) for part in description["left_out"]]
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError):
        raise InputError(f"{name} is a damaged Firth file; save or download it again.") from None


def lacks(part: str) -> str:
    return f"The file lacks the {part}, which did not fit; the .npz format keeps everything."


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _without_lengths(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: array for name, array in arrays.items() if name != "lengths"}


def _check_text(value: Any) -> None:
    """Reject NUL, lone surrogates and NaN, which the database cannot store."""
    if isinstance(value, str):
        _require(not _NOT_TEXT.search(value))
    elif isinstance(value, float):
        _require(np.isfinite(value))
    elif isinstance(value, list | dict):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_text(each)


def _check_arrays(vectors: Vectors) -> None:
    count, dim, rows = len(vectors.words), vectors.dim, vectors.rows
    _require(0 < len(vectors.index) == count <= limits.VOCABULARY)
    _require(all(isinstance(word, str) and word for word in vectors.words))
    _require(rows.shape == (count, dim) and rows.dtype.kind == "f")
    if isinstance(rows, np.ndarray):
        _require(0 < dim <= limits.IMPORTED_DIMENSIONS)
    else:
        _require(dim <= limits.VOCABULARY)
        rows.check_format(full_check=True)
    with np.errstate(all="ignore"):
        # These include the lengths of the rows, which are not finite if a row is too large.
        arrays = vectors.arrays()
    for array in arrays.values():
        _require(array.dtype.kind in "fiu")
        # The minimum and maximum show a NaN or an infinity without a copy of the array.
        _require(np.isfinite([array.min(initial=0), array.max(initial=0)]).all())
    _require(vectors.lengths.any())
    shapes = {"counts": (count,), "keep": (count,), "noise": (count,), "biases": (count, 2)}
    shapes |= dict.fromkeys(("context", "start", "start_context"), (count, dim))
    for name, shape in (shapes | {"latest_counts": (count,)}).items():
        _require(name not in arrays or arrays[name].shape == shape)
    _require(vectors.counts is None or vectors.counts.min() > 0)
    _require(vectors.singular_values is None or vectors.singular_values.ndim == 1)
    if table := vectors.subwords:
        _require(table.keys.ndim == 1 and table.rows.shape == (len(table.keys), dim))
        _require(all(type(n) is int for n in (table.min_n, table.max_n, table.buckets)))
        _require(1 <= table.min_n <= table.max_n <= 100 and 0 <= table.buckets < 2**32)
    if more := vectors.distilled:
        _require(more.pairs.dtype == np.int64 and more.pairs.ndim == 1)
        _require((np.diff(more.pairs) > 0).all() and np.isin(more.pair_words, range(count)).all())
        _require(more.pair_rows.shape == (len(more.pairs), dim))
        _require(more.piece_rows.shape == (len(more.pieces), dim))
        _require(len(more.pieces) == max(more.pieces.values(), default=-1) + 1)


def _check_tokenizing(vectors: Vectors) -> None:
    _require(all(isinstance(word, str) for word in vectors.stop_words))
    if vectors.normalizer:
        values = asdict(TypeAdapter(Normalizer).validate_python(asdict(vectors.normalizer)))
        options = {name: values[name] for name in values.keys() & TextOptions.model_fields.keys()}
        _parse(TextOptions, options | {"language": "auto"})


def _parse(declared: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(declared.parse(values).model_dump())
    except InputError as error:
        raise InputError(
            f"The file has a setting that this Firth does not know ({error}). If a newer Firth "
            "wrote it, upgrade Firth."
        ) from None


def _checked_record(stored: Mapping[str, Any]) -> TrainingRecord:
    record = TypeAdapter(TrainingRecord).validate_python(asdict(TrainingRecord.of(stored)))
    if not record.method:
        return record
    if record.method not in METHODS:
        raise InputError(f"The method “{record.method[:40]}” is unknown here; upgrade Firth.")
    _require(all(len(point) == 2 for point in record.curve))
    _require(not record.curve or METHODS[record.method].loss)
    # A value may be `NOT_SHARED`, so only its type is checked.
    defaults = TextOptions().model_dump()
    _require(record.text_options.keys() == defaults.keys())
    _require(
        all(type(value) is type(defaults[name]) for name, value in record.text_options.items())
    )
    _parse(TextOptions, {"tokenizer": record.text_options["tokenizer"]})
    return replace(record, params=_parse(METHODS[record.method].params, record.params))
