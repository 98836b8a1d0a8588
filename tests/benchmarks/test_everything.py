"""The benchmark of everything must have a case that works for each entry of the registries."""

from datetime import date

import pytest

import firth
from embeddings.core.text.readers import FORMATS
from tests import data, exports
from tests.benchmarks.everything.writers import written


@pytest.mark.filterwarnings("ignore::firth.ReadingWarning")
def test_each_format_has_a_writer_whose_file_is_read_as_that_format(tmp_path):
    texts = (f"The {line} and so on." for line in data.topic_text(12).splitlines())
    items = [exports.Item("A title", text, date(1990, 1, 13), "Shelf") for text in texts]
    found = {}
    for format in FORMATS:
        (path := tmp_path / "file.txt").write_bytes(written(format, items))
        found[format] = firth.read(path).receipt["format"].iloc[-1]
    assert found == {format: format for format in FORMATS}
