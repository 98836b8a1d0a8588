"""The inputs: Wikipedia's paragraphs as a table, with made-up dates and groups.

No analysis or reader was tuned on these. The usual input is the first tenth of the text.
"""

import csv
import lzma
import shutil
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

import firth
from embeddings.core.text.corpus import Corpus
from tests import data, exports
from tests.benchmarks.everything.writers import written

CHARACTERS, RECORDS = 10_000_000, 2_000
SHORTEST_PARAGRAPH = 15


def items(times):
    with lzma.open(data.FOLDER / "wikipedia-16m.txt.xz", "rt", encoding="utf-8") as lines:
        number, title, read = 0, "", 0
        for line in map(str.strip, lines):
            read += len(line)
            # Headings within an article end with a full stop, and its title does not.
            if 0 < len(line) < 40 and line[0].isupper() and line[-1].isalnum():
                number, title = number + 1, line
            elif read > CHARACTERS * times:
                return
            elif line.count(" ") >= SHORTEST_PARAGRAPH:
                day = date(1900 + number % 100, 1 + number % 12, 13 + number % 15)
                yield exports.Item(title, line, day, f"Shelf{number % 7}")


@dataclass(frozen=True)
class Input:
    folder: Path
    times: int

    @property
    def table(self):
        return self.folder / "paragraphs.csv"

    @property
    def vectors(self):
        return self.folder / "vectors.npz"

    @property
    def other_vectors(self):
        """These began as the first, so there is something that has moved."""
        return self.folder / "other.npz"

    def corpus(self):
        """It comes with nothing cached."""
        shutil.rmtree(self.folder / "corpus" / "cache", ignore_errors=True)
        return firth.Corpus(Corpus(self.folder / "corpus"))

    def records(self):
        """What the readers' files hold."""
        return list(islice(items(self.times), RECORDS * self.times))

    def file_in(self, format):
        if not (path := self.folder / f"{format}.txt").exists():
            path.write_bytes(written(format, self.records()))
        return path

    def make(self):
        if self.other_vectors.exists():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.table.open("w", newline="", encoding="utf-8") as file:
            rows = ((each.text, each.title, each.day, each.source) for each in items(self.times))
            csv.writer(file).writerows([("text", "article", "date", "shelf"), *rows])
        corpus = firth.read(self.table)
        shutil.copytree(corpus._encoded.folder, self.folder / "corpus", dirs_exist_ok=True)
        vectors = firth.train(corpus, "skipgram")
        vectors.save(self.vectors)
        firth.train(corpus, "skipgram", start_from=vectors, epochs=1).save(self.other_vectors)
