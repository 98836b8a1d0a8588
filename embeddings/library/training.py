"""`firth.train`, and the resamples that the `stability` analysis reads."""

from itertools import islice
from pathlib import Path
from typing import Any

from embeddings.core import vectors as core
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS, resampling
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text.options import TextOptions
from embeddings.library.arguments import parse
from embeddings.library.progress import progress_bar
from embeddings.library.reading import Corpus, Text, read
from embeddings.library.shelf import prior_of
from embeddings.library.vectors import Vectors


def train(
    corpus: "Corpus | Text", method: str = "skipgram", *, preset: str | None = None, **params: Any
) -> Vectors:
    """Train vectors on a corpus, or on anything that `read` takes.

    `params` are the method's parameters, such as `dim=100` or `window=5`. Those that you leave out
    get values that suit the size of the corpus. `start_from` takes vectors, a file of them, or the
    name of a ready-made set.
    """
    if method not in METHODS:
        raise InputError(f"There is no method “{method}”; choose from {', '.join(METHODS)}.")
    chosen = METHODS[method]
    # A misspelt parameter should be reported before a long reading, and not after it.
    for name in params.keys() & TextOptions.model_fields.keys():
        raise InputError(f"`{name}` is a text option; pass it to firth.read.", name)
    start = params.pop("start_from", None) if chosen.takes_a_start else None
    parse(chosen.params, {**chosen.preset(preset), **params})
    prior = None if start is None or start == "" else prior_of(start)
    params |= {"start_from": prior.name} if prior else {} if start is None else {"start_from": ""}
    start_dim = prior.suggested_dim(method) if prior else None
    corpus = corpus if isinstance(corpus, Corpus) else read(corpus, preset)
    resolved = chosen.resolve(corpus._encoded, params, preset, start_dim=start_dim)
    defaults = chosen.defaults(corpus._encoded, preset, start_dim)
    # A full set of parameters comes from an earlier run, and includes those that had no effect.
    if len(params) < len(defaults):
        resolved.check_in_effect([name for name in params if params[name] != defaults[name]])
    with progress_bar() as run:
        run.cache = cache_of(corpus)
        return Vectors._of(chosen.train(corpus._encoded, resolved, run, prior), corpus=corpus)


def cache_of(corpus: Corpus) -> Path:
    return corpus._encoded.folder / "cache"


def resamples_of(vectors: Vectors, corpus: Corpus, runs: int, run: Run) -> list[core.Vectors]:
    """The same resamples that the portal would train. They are kept for the next question."""
    record, done = vectors.training, vectors._resamples
    if not record.method or record.changed:
        raise InputError("Only vectors as Firth trained them can be trained again on resamples.")
    if corpus._encoded.checksum != record.corpus_checksum:
        raise InputError(
            "This corpus is not the one that the vectors were trained on; give the same files, "
            "read with the same text options."
        )
    method = METHODS[record.method]
    for seed in islice(resampling.seeds_after(record.params["seed"]), len(done), runs):
        params = method.resolve(corpus._encoded, record.params | {"seed": seed})

        def report(inner: Run) -> None:
            run.stage = f"Resample {len(done) + 1} of {runs}"
            run.report((len(done) + inner.fraction * (inner.stage == "Training")) / runs)

        with folders.temporary() as folder:
            sample = resampling.Resampled(corpus._encoded, seed, folder)
            done.append(resampling.train(method, sample, params, Run(report), vectors._core))
    return done[:runs]
