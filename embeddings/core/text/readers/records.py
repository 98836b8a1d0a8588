"""JSON and JSON Lines, as a table with a row for each record."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

import ijson

from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.text.catalog import Row
from embeddings.core.text.readers import frames
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.styled_runs import join_runs

_START = re.compile(
    r'\s*(\[\s*)*(\{\s*"(?:[^"\\\n]|\\.)*"\s*:|(?<=[\[\s])"(?:[^"\\\n]|\\.)*"\s*(\]|,\s*["\d\[{]))'
)
_SAMPLE_EVENTS = 50_000
# Files up to this size are read whole by the standard parser. Unlike ijson it accepts NaN, which
# Python writes.
WHOLE_BYTES = 2**24


def looks_like_json(text: str) -> bool:
    return text.lstrip()[:1] in ("{", "[") and bool(_START.match(text))


class Utf8:
    """Re-encodes a text stream as UTF-8, which is the only encoding that ijson reads."""

    def __init__(self, text: IO[str]) -> None:
        self.text = text

    def read(self, size: int) -> bytes:
        return self.text.read(size).encode()


def _cells(value: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _cells(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and all(isinstance(v, str) and " " not in v for v in value):
        # A text that is already a list of tokens.
        yield name or "text", " ".join(value)
    elif isinstance(value, list):
        for number, inner in enumerate(value, 1):
            yield from _cells(inner, name or f"column {number}")
    elif value is not None:
        yield (
            name or "text",
            value if isinstance(value, str) else json.dumps(value, default=str).strip('"'),
        )


def _valid(text: str) -> str:
    """Replace lone surrogates, which JSON escapes can produce but UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def row_of(record: Any) -> Row:
    """Nested keys are joined by dots, and the items of a list by line ends."""
    parts: dict[str, list[str]] = {}
    for name, text in _cells(record, ""):
        parts.setdefault(name, []).append(text)
    return {
        _valid(name).replace("\0", " "): _valid("\n".join(texts)) for name, texts in parts.items()
    }


def _is_json_lines(file: File) -> bool:
    text = file.open_text()
    lines = list(islice(filter(str.strip, iter(lambda: text.readline(2**24), "")), 5))
    whole = sum(bool(re.fullmatch(r'\{.*\}|\[.*\]|".*"', line.rstrip())) for line in lines)
    if file.source.extension in (".jsonl", ".ndjson"):
        return whole > 0
    return (
        whole >= 2
        and lines[0].strip() not in ("[", "{")
        and not lines[0].rstrip().endswith((",", "["))
    )


def _lines(file: File) -> Iterator[Any]:
    text, broken = file.open_text(), []
    for number, line in enumerate(iter(lambda: text.readline(limits.CELL_CHARACTERS), ""), 1):
        try:
            if line.strip():
                yield json.loads(line, strict=False)
        except (ValueError, RecursionError):
            broken.append(number)
    if broken:
        file.report.left_out(
            len(broken), "line", f"of broken JSON, from line {broken[0]:,} on", warn=True
        )


def _lists_in(value: Any, path: str = "") -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists_in(inner, f"{path}.{key}" if path else key)


def _amount(value: Any) -> int:
    return sum(len(text) for _, text in _cells(value, "value"))


def _is_like(model: Any, item: Any) -> bool:
    if isinstance(model, dict):
        return isinstance(item, dict) and bool(item.keys() & model.keys())
    return isinstance(item, type(model)) and " " in str(item)


def _note_lists(paths: list[str], file: File) -> None:
    file.report.notes.append(
        f"The records are those under {wording.listed(paths)}; the rest is left out."
    )


def _records(file: File) -> Iterator[Any]:
    """The items of the lists that hold the text, however deep they lie."""
    try:
        whole = json.loads(file.open_text().read(), strict=False)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        yield from _streamed_records(file)
        return
    if (rows := frames.rows_in(whole)) is not None:
        yield from rows
        return
    lists = dict(_lists_in(whole))
    amounts = {path: _amount(items) for path, items in lists.items()}
    if 2 * sum(amounts.values()) <= _amount(whole):
        yield from _keyed_records(whole)
        return
    largest = max(amounts, key=amounts.__getitem__)

    chosen = [
        path
        for path, items in lists.items()
        if path == largest or any(_is_like(lists[largest][0], item) for item in items[:5])
    ]
    if largest:
        _note_lists(chosen, file)
    for path in chosen:
        for item in lists[path]:
            yield row_of(item) | {"list": path} if len(chosen) > 1 else item


def _items(file: File, prefix: str) -> Iterator[Any]:
    return ijson.items(Utf8(file.open_text()), prefix, multiple_values=True)


def _streamed_records(file: File) -> Iterator[Any]:
    """Stream the records of a file that is too large to load. They are the items of whichever list
    has the most text in the first part of the file, and of the lists that are like it."""
    amounts: Counter[str] = Counter()
    events = ijson.parse(Utf8(file.open_text()), multiple_values=True)
    for prefix, event, value in islice(events, _SAMPLE_EVENTS):
        if event == "string":
            listed = re.match(r"(.*?\.)??item(?=\.|$)", prefix)
            amounts[listed[0] if listed else ""] += len(value)
    prefix = max(amounts, key=amounts.__getitem__, default="")
    if not prefix and file.source.path.stat().st_size > limits.CELL_CHARACTERS:
        raise InputError(
            f"{file.name} is over {wording.size(limits.CELL_CHARACTERS)} with no list of records; "
            "save it as JSON Lines."
        )
    if prefix == "data.item" and (rows := frames.streamed_rows(partial(_items, file))):
        yield from rows
        return
    if prefix not in ("", "item"):
        yield from _records_of_lists_like(prefix, file)
        return
    for item in _items(file, prefix):
        yield from [item] if prefix else _keyed_records(item)


def _records_of_lists_like(prefix: str, file: File) -> Iterator[Row]:
    model = next(_items(file, prefix))
    chosen: dict[str, None] = {}
    for path, item in _items_of_lists(file):
        if path in chosen or f"{path}.item" == prefix or _is_like(model, item):
            chosen[path] = None
            yield row_of(item) | {"list": path}
    _note_lists(list(chosen), file)


def _items_of_lists(file: File) -> Iterator[tuple[str, Any]]:
    """Each item of each list that lies in no other list, with the list's path, in one pass."""
    path, builder, depth = None, ijson.ObjectBuilder(), 0
    for prefix, event, value in ijson.parse(Utf8(file.open_text()), multiple_values=True):
        if path is None:
            path = prefix if event == "start_array" else None
        elif event == "end_array" and not depth:
            path = None
        else:
            builder.event(event, value)
            depth += event.startswith("start") - event.startswith("end")
            if not depth:
                yield path, builder.value
                builder = ijson.ObjectBuilder()


def _keyed_records(whole: Any) -> list[Any]:
    """The records of a JSON object. It may be one record, records keyed by id, or columns keyed by
    row as pandas writes them."""
    values = list(whole.values()) if isinstance(whole, dict) else []
    if values and all(isinstance(value, dict) for value in values):
        if frames.are_columns(values):
            return list(frames.rows_of_columns(whole))
        return [{"key": key, **record} for key, record in whole.items()]
    if len(values) > 1 and all(
        isinstance(value, str) and len(value.split()) > 2 for value in values
    ):
        return [{"key": key, "text": text} for key, text in whole.items()]
    return [whole]


def read(file: File) -> Iterator[Table]:
    if _is_json_lines(file):
        file.report.format, records = "JSON Lines", _lines(file)
    else:
        records = (
            _records if file.source.path.stat().st_size <= WHOLE_BYTES else _streamed_records
        )(file)
    if file.options.strip_markup:
        records = join_runs(records, file.report)
    yield Table(map(row_of, records))
