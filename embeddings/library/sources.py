"""Turns what a caller gives `read` into files, which is what the core reads."""

import glob
import io
import json
import math
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.text.encoding import guess_encoding
from embeddings.core.text.metadata.saved import ColumnValues
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.pieces import peek
from embeddings.core.text.sheets import read_sheet

_FILE_NAME = re.compile(r"[^\s@:]*[^\s.]\.[A-Za-z]\w{1,7}")
_ITEMS_TO_JUDGE_BY = 20
_LONGEST_PATH = 1000


class _JsonLines(Source):
    """Messages call it by a name such as "data frame", which has no extension."""

    @property
    def extension(self) -> str:
        return ".jsonl"


def source_for(path: Path, temporary: Path) -> Source:
    name = os.fsencode(path).decode(errors="replace")
    if not os.path.exists(path):
        raise InputError(f"There is no file {name}; check its path.")
    if path.is_dir():
        raise InputError(f"{name} is a folder; name a file.")
    if path.is_file():
        return Source(name, path)
    # A pipe can be read only once, and we need a second pass after finding the encoding.
    with path.open("rb") as pipe, tempfile.NamedTemporaryFile(dir=temporary, delete=False) as copy:
        shutil.copyfileobj(pipe, copy)
    return Source(name, Path(copy.name))


def _files_under(path: Path) -> list[Path]:
    if not os.path.exists(path) and "*" in str(path):
        matches = sorted(glob.glob(str(path), recursive=True))
        return [file for each in matches if (file := Path(each)).is_file()] or [path]
    if not os.path.isdir(path):
        return [path]
    if files := sorted(each for each in path.rglob("*") if each.is_file()):
        return files
    raise InputError(f"The folder {path} has no files; name some that hold text.")


def of_paths(paths: Iterable[str | os.PathLike[str]], temporary: Path) -> list[Source]:
    files = (file for path in paths for file in _files_under(Path(os.path.expanduser(path))))
    return [source_for(file, temporary) for file in files]


def of_anything(text: Any, temporary: Path) -> tuple[list[Source], dict[str, Any]]:
    """The files to read, and the text options that suit this kind of input."""
    if isinstance(text, io.IOBase):
        return [_copied(text, temporary)], {}
    if isinstance(text, str | os.PathLike):
        if isinstance(text, str) and _is_prose(text):
            raise InputError(
                f"There is no file “{' '.join(text[:60].split())}”. To read a string as text, "
                "put it in a list."
            )
        return of_paths([text], temporary), {}
    if _is_data_frame(text):
        return [_written("data frame", _rows_of(text), temporary)], {}
    if isinstance(text, Mapping | bytes) or not isinstance(text, Iterable):
        raise InputError(
            f"Firth cannot read an object of type {type(text).__name__}; give a path, a list of "
            "paths or of strings, or a pandas data frame."
        )
    first, items = peek(text, _ITEMS_TO_JUDGE_BY, lambda item: 1)
    if not first:
        raise InputError("There is nothing to read; give at least one path or string.")
    if all(map(_is_named_path, first)):
        return [replace(source_for(Path(path), temporary), name=name) for path, name in items], {}
    if all(map(_is_path, first)) or any(map(_is_surely_path, first)):
        return of_paths(items, temporary), {}
    if all(isinstance(item, Mapping) for item in first):
        rows = ({str(name): _cell(value) for name, value in item.items()} for item in items)
        return [_written("records", rows, temporary)], {}
    options: dict[str, Any] = {"text_column": "text"}
    if any(map(_is_tokens, first)) and all(_is_tokens(item) or _is_missing(item) for item in first):
        # These are lists of tokens, as gensim takes them, so we do not tokenize them again.
        options |= {"tokenizer": "whitespace", "lowercase": False}
    return [_written("texts", ({"text": text_of(item)} for item in items), temporary)], options


def column_from(name: str, given: Iterable[Any]) -> ColumnValues:
    import pandas as pd

    series = pd.Series(given if hasattr(given, "dtype") else list(given)).infer_objects()
    if series.dtype.kind in "iuf":
        kind, series = "number", series.astype(float).where(lambda each: each.abs() < math.inf)
        cells = series.astype(object)
    else:
        kind, cells = "date" if series.dtype.kind == "M" else "category", series.astype(str)
    return ColumnValues(name, cells.astype(object).where(series.notna(), None).tolist(), kind)


def sheet_from(given: Any) -> Sheet:
    if _is_data_frame(given):
        return Sheet("the data frame", list(_rows_of(given)))
    with tempfile.TemporaryDirectory(prefix="firth-") as temporary:
        return read_sheet(source_for(path_of(given, "the metadata"), Path(temporary)))


def _copied(file: Any, temporary: Path) -> Source:
    """An open file is read like the file itself, and not as a list of lines."""
    text, name = isinstance(file, io.TextIOBase), getattr(file, "name", None)
    path = temporary / "given"
    with path.open("w", encoding="utf-8-sig", newline="") if text else path.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return Source(name if isinstance(name, str) else "text", path)


def _is_prose(text: str) -> bool:
    if len(text) > _LONGEST_PATH or "\n" in text:
        return True
    return " " in text and os.sep not in text and not _is_path(text)


def path_of(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"Give {what} as the path of a file, not as {type(given).__name__}.")
    return Path(os.path.expanduser(given))


def _is_named_path(item: Any) -> bool:
    match item:
        case tuple([os.PathLike(), str()]):
            return True
    return False


def _is_path(item: object) -> bool:
    """A name with an extension counts even if the file is missing, so that a typo is reported."""
    if isinstance(item, str):
        return os.path.exists(os.path.expanduser(item)) or bool(_FILE_NAME.fullmatch(item))
    return isinstance(item, os.PathLike)


def _is_surely_path(item: object) -> bool:
    """A short text such as "notes" can be the name of a file by chance, but "notes.txt" cannot."""
    if isinstance(item, str):
        return "." in item and os.path.isfile(item)
    return isinstance(item, os.PathLike)


def _is_data_frame(value: object) -> bool:
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)


def _is_missing(value: object) -> bool:
    if getattr(value, "ndim", 0):
        return False
    if "pandas" in sys.modules:
        return sys.modules["pandas"].isna(value) is True
    return value is None or value != value


def _as_list(value: Any) -> Any:
    """An array, a series or a tensor as a list, since its own text leaves out all but its ends."""
    if getattr(value, "ndim", 0) and hasattr(value, "tolist"):
        return value.tolist()
    return sorted(value, key=str) if isinstance(value, set | frozenset) else value


def _cell(value: object) -> str:
    value = _as_list(value)
    if isinstance(value, list | tuple):
        return " ".join(filter(None, map(_cell, value)))
    if isinstance(value, bytes):
        return value.decode(guess_encoding(value).encoding, "replace")
    if _is_missing(value):
        return ""
    # pandas turns a column of whole numbers into floats if one cell is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_tokens(item: object) -> bool:
    """A tuple does not count, because it is more often (text, label) than tokens."""
    tokens = item.tolist() if isinstance(item, np.ndarray) else item
    return isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)


def text_of(item: object) -> str:
    if not (isinstance(item, str) or _is_tokens(item) or _is_missing(item)):
        raise InputError(
            f"Each document should be a string or a list of tokens, but one has the type "
            f"{type(item).__name__}. For texts with labels, give a data frame or dicts."
        )
    return _cell(item)


def _rows_of(frame: Any) -> Iterator[dict[str, str]]:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = list(map(str, frame.columns))
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"The data frame has two columns called “{twice}”; rename one.")
    for values in frame.itertuples(index=False, name=None):
        cells = (_cell(value).removesuffix(" 00:00:00") for value in values)
        yield dict(zip(names, cells, strict=True))


def _written(name: str, rows: Iterable[Mapping[str, str]], folder: Path) -> Source:
    """JSON escapes everything beyond ASCII, so there is no encoding to guess."""
    with (folder / "given.jsonl").open("w", encoding="ascii") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
        if not file.tell():
            raise InputError(f"The {name} has no rows, so there is nothing to read.")
    return _JsonLines(name, folder / "given.jsonl")


def texts_of(given: Any) -> list[str]:
    shape = getattr(given, "shape", ())
    if shape[1:] == (1,):
        given = np.asarray(given)[:, 0]
    elif isinstance(given, str) or not isinstance(given, Iterable) or len(shape) > 1:
        raise InputError("Give a list or a single column, with one string for each text.")
    return [item if type(item) is str else text_of(item) for item in given]
