"""The forms of JSON in which pandas saves a data frame with its header apart from its rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any

Record = dict[str, Any]

_SAMPLE = 100


def _labelled(labels: Iterable[Any], rows: Iterable[Record]) -> Iterator[Record]:
    """The index becomes a column, unless it only numbers the rows."""
    first = list(islice(labels := iter(labels), _SAMPLE))
    if all(str(label).isdigit() and len(str(label)) < 8 for label in first):
        return iter(rows)
    pairs = zip(chain(first, labels, repeat(None)), rows, strict=False)
    return ({"index": label} | row for label, row in pairs)


def _split(columns: list[Any], index: Iterable[Any], data: Iterable[Any]) -> Iterator[Record]:
    # A header of several levels gives a list for each column.
    names = [" ".join(map(str, name)) if isinstance(name, list) else str(name) for name in columns]
    uses = Counter(names)
    names = [name if uses[name] == 1 else f"{name} {n}" for n, name in enumerate(names, 1)]
    return _labelled(index, (dict(zip(names, row, strict=False)) for row in data))


def _are_lists_of_cells(values: list[Any]) -> bool:
    """Lists that all hold sentences are groups of texts, such as positive and negative reviews."""
    if not all(isinstance(value, list) for value in values) or len(set(map(len, values))) != 1:
        return False
    samples = [value[:_SAMPLE] for value in values]
    if any(isinstance(cell, dict | list) for cell in chain(*samples)):
        return False
    return len({any(" " in str(cell) for cell in sample) for sample in samples}) == 2


def rows_in(whole: Any) -> Iterable[Record] | None:
    """The rows of the orients `split`, `table` and `list`, or None for any other JSON."""
    match whole:
        case {"columns": list(columns), "data": [list(), *_] as data} if not any(
            isinstance(name, dict) for name in columns
        ):
            return _split(columns, whole.get("index") or [], data)
        case {"schema": {"fields": list()}, "data": list(data)}:
            return data
        case dict() if _are_lists_of_cells(list(whole.values())):
            return _split(list(whole), [], zip(*whole.values(), strict=True))
    return None


def streamed_rows(items: Callable[[str], Iterator[Any]]) -> Iterable[Record] | None:
    """The same for `split` and `table` in a large file. `items` streams the values at a path."""
    if isinstance(next(items("data.item")), list):
        columns = next(items("columns"), None)
        return _split(columns, items("index.item"), items("data.item")) if columns else None
    return items("data.item") if next(items("schema.fields"), None) else None


def are_columns(values: list[Record]) -> bool:
    """Whether these are columns keyed by row, and not records keyed by column. Running text fills
    one column, but only a part of each record."""
    if all(key.isdigit() for key in values[0]):
        return True
    if len(values) < 2 or any(value.keys() != values[0].keys() for value in values):
        return False
    spaces = [[str(cell).count(" ") for cell in value.values()] for value in values[:_SAMPLE]]
    is_flat = not any(isinstance(cell, dict | list) for cell in values[0].values())
    by_key = [sum(counts) for counts in zip(*spaces, strict=True)]
    # In a single long record, the text would also lie mostly under one key.
    return is_flat and max(map(sum, spaces)) > 0.8 * sum(by_key) > max(by_key)


def rows_of_columns(whole: dict[str, Record]) -> Iterator[Record]:
    keys = list(next(iter(whole.values())))
    return _labelled(keys, ({name: each.get(key) for name, each in whole.items()} for key in keys))
