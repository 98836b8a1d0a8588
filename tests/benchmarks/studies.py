"""The studies on the State of the Union: their speed, their false alarms and what they find."""

import copy
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import firth
from embeddings.analyses.registry import ANALYSES
from embeddings.core import caching
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies.space import space_for
from embeddings.core.text.metadata.columns import Column
from tests import data
from tests.benchmarks.contestants import peak_megabytes

SPEECHES = data.FOLDER / "state-of-the-union.zip"
PLANTED = 20


def asked(subject, name, **params):
    analysis = ANALYSES[name]
    run = Run(cache=subject.corpus.folder / "cache")
    return analysis.answer(subject, analysis.params.parse(params), run).model_dump()


def relabelled(subject, labels, units=None, dated=False):
    """The corpus with a column `half` that has these labels for its files, and perhaps its dates.
    `units` joins files into longer texts."""
    corpus = copy.copy(subject.corpus)
    files, date = corpus.metadata.files, corpus.metadata.date
    units = files if units is None else units[files]
    columns = {"half": Column("half", ["first", "second"], labels[files], "file", units)}
    corpus._all_metadata = replace(
        corpus.metadata, columns=columns | ({"date": date} if dated else {})
    )
    return Subject(subject.vectors, corpus=corpus)


def with_random_halves(subject, rng, swapped=0.0):
    """Deals the speeches into halves. In the second, pairs of words of 150 to 500 uses stand for
    each other in the share `swapped` of their uses. Returns that subject and those words."""
    corpus = relabelled(subject, rng.permutation(len(subject.corpus.files)) % 2).corpus
    halves = corpus.metadata["half"].codes
    candidates = np.flatnonzero((corpus.counts >= 150) & (corpus.counts <= 500))
    chosen = rng.choice(candidates, PLANTED, replace=False)
    partner = np.arange(len(corpus.counts), dtype=np.int32)
    partner[chosen] = chosen.reshape(-1, 2)[:, ::-1].ravel()
    is_swapped = np.repeat(halves == 1, corpus.sizes) & (rng.random(corpus.tokens) < swapped)
    corpus.ids = np.where(is_swapped, partner[corpus.ids], corpus.ids)
    corpus.checksum = caching.digest(corpus.ids)
    return Subject(subject.vectors, corpus=corpus), {corpus.words[id] for id in chosen}


def planted_in_top(subject, swapped, seed):
    changed, planted = with_random_halves(subject, np.random.default_rng(seed), swapped)
    top = asked(changed, "changes", by="half", top=PLANTED)["words"]
    return len(planted & {row["word"] for row in top})


def timed(title, work, target):
    began = time.perf_counter()
    work()
    seconds = time.perf_counter() - began
    return f"{title} {seconds:.1f} s ({'meets' if seconds <= target else 'SHORT OF'} {target} s)"


def speeds(vectors, corpus, times):
    subject = Subject(vectors._core, corpus=corpus._encoded)
    work = {
        "transform": (
            lambda: space_for(subject, 6, Run(cache=corpus._encoded.folder / "cache")),
            10,
        ),
        "groups": (lambda: asked(subject, "groups", word="liberty", by="party"), 2),
        "timeline": (lambda: asked(subject, "timeline", word="economy", period=10), 2),
        "ranking": (lambda: asked(subject, "changes", by="party"), 2),
    }
    figures = [timed(title, task, times * target) for title, (task, target) in work.items()]
    return f"studies, text × {times}: {'; '.join(figures)}"


def repeated(folder, times):
    with zipfile.ZipFile(SPEECHES) as source, zipfile.ZipFile(folder / "many.zip", "w") as many:
        (sheet,) = (name for name in source.namelist() if name.endswith(".csv"))
        header, *rows = source.read(sheet).decode().splitlines()
        many.writestr(
            "sheet.csv", "\n".join([header, *(f"{n}-{row}" for n in range(times) for row in rows)])
        )
        for name in (name for name in source.namelist() if name.endswith(".txt")):
            for n in range(times):
                many.writestr(f"{n}-{Path(name).name}", source.read(name))
    return firth.read(folder / "many.zip")


def run():
    corpus = firth.read(SPEECHES)
    vectors = firth.train(corpus, "skipgram")
    lines = [speeds(vectors, corpus, 1)]
    with tempfile.TemporaryDirectory() as folder:
        lines.append(speeds(vectors, repeated(Path(folder), 10), 10))
    return "\n".join([*lines, f"studies: {peak_megabytes():.0f} MB at the peak (2,048)"])


if __name__ == "__main__":
    print(run())
