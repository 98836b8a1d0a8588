"""Full-size checks of the exports and tables that researchers have."""

import json
import random
import re
import subprocess
import sys
import warnings
from datetime import date, timedelta

import pytest

import firth
from tests import exports

pytestmark = pytest.mark.accept


def years_in(column):
    if column.dtype.kind != "M":
        return None
    years = column.to_numpy().astype("datetime64[Y]").astype(int) + 1970
    return [None if gap else int(year) for year, gap in zip(years, column.isna(), strict=True)]


def faults_in(path, expected):
    """The keys of `expected` that a reading with the default options does not meet."""
    with warnings.catch_warnings(action="ignore"):
        corpus = firth.read(path)
    text = f" {' '.join(token for document in corpus for token in document)} "
    frame = corpus.metadata.drop(columns=["file", "tokens"])
    values = [set(frame[name].dropna()) for name in frame]
    dated = [frame[name] for name in frame if years_in(frame[name]) == expected.get("years", [])]
    checks = {
        "documents": lambda number: corpus.documents == number,
        "has": lambda phrases: all(f" {each} " in text for each in phrases),
        "lacks": lambda phrases: not any(f" {each} " in text for each in phrases),
        "columns": lambda names: set(names) <= set(frame),
        "years": lambda years: dated,
        "same_month": lambda same: dated and dated[0].dt.month.nunique() == 1,
        "categories": lambda labels: set(labels) in values,
        "strings": lambda strings: any(set(strings) <= each for each in values),
    }
    asked = expected.keys() - {"about", "or_refused"}
    return sorted(key for key in asked if not checks[key](expected[key]))


def test_each_sample_is_read_as_expected(shared):
    expected = json.loads(shared("archives/expected.json").read_text("utf-8"))
    faults = {name: faults_in(shared(f"archives/{name}"), each) for name, each in expected.items()}
    assert len(faults) == 36
    assert {name: keys for name, keys in faults.items() if keys} == {}


MEASURE = """
import sys, time, firth
firth.read(["A first reading loads the libraries."])
start = time.process_time()
documents = firth.read(sys.argv[1]).documents
print(documents, time.process_time() - start, open("/proc/self/status").read())
"""
WRITERS = exports.WRITERS | {
    f"{layout.__name__}.{name}": lambda items, layout=layout, name=name: exports.CONTAINERS[name](
        layout(items)
    )
    for layout, name in [
        (exports.nexis_uni, "docx"),
        (exports.factiva, "rtf"),
        (exports.factiva, "html"),
    ]
}


@pytest.fixture(scope="module")
def items():
    """Each has about 130 words, as an abstract does."""
    rng = random.Random(0)
    words = [
        "".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(2, 9))) for _ in range(20_000)
    ]
    return [
        exports.Item(
            " ".join(rng.choices(words, k=10)),
            " ".join(rng.choices(words, k=120)),
            date(1990, 1, 1) + timedelta(n % 10_000),
            f"Source{n % 50}",
        )
        for n in range(100_000)
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak of memory from /proc.")
@pytest.mark.parametrize("format", WRITERS)
def test_100_000_records_take_linear_time_and_under_500_mb(tmp_path, items, format):
    seconds, path = {}, tmp_path / "export.txt"
    for count in (10_000, 100_000):
        content = WRITERS[format](items[:count])
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        output = subprocess.check_output([sys.executable, "-c", MEASURE, path], text=True)
        documents, seconds[count] = map(float, output.split()[:2])
        megabytes = int(re.search(r"VmHWM:\s*(\d+)", output)[1]) / 1000
        print(f"{format}: {count:,} records, {seconds[count]:.1f} s, {megabytes:.0f} MB")
        assert documents == count
        assert megabytes < 500
    path.unlink()
    assert seconds[100_000] < 15 * seconds[10_000]
