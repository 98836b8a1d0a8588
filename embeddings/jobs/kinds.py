"""What each kind of job does. Each ends by recording its outcome inside `attempt.finishing`."""

import time
from collections.abc import Callable
from pathlib import Path

from embeddings import __version__, storage
from embeddings.core.analysis import analysis_named
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.run import Run
from embeddings.core.text.encoder import encode
from embeddings.core.text.options import TextOptions
from embeddings.core.text.summary import summarize
from embeddings.jobs import submit
from embeddings.jobs.attempt import Attempt
from embeddings.models import Corpus, Job, Result, VectorSet


def _corpus(job: Job) -> Corpus:
    if job.corpus is None:
        raise InputError("The corpus was deleted.")
    return job.corpus


def read(attempt: Attempt, run: Run, out: Path) -> None:
    corpus = _corpus(attempt.job)
    run.begin("Fetching")
    encoded = encode(corpus.upload.sources(), TextOptions.parse(corpus.options), out, run)
    summary = summarize(encoded)
    with storage.publishing(out, "corpora") as key, attempt.finishing(run):
        Corpus.objects.filter(id=corpus.id).update(
            folder=key,
            tokens=encoded.tokens,
            vocabulary=len(encoded.counts),
            documents=encoded.documents,
            summary=summary,
        )


def train(attempt: Attempt, run: Run, out: Path) -> None:
    job = attempt.job
    corpus, method = _corpus(job), METHODS[job.method]
    encoded, params = corpus.open(), submit.resolve(corpus, method, job.params)
    attempt.write(params=params.model_dump())
    run.cache = storage.path(storage.cache_key(corpus.folder))
    began = time.perf_counter()
    vectors = method.train(encoded, params, run)
    training = {
        "method": method.name,
        "params": params.model_dump(),
        "text_options": corpus.options,
        "tokens": encoded.tokens,
        "corpus_checksum": encoded.checksum,
        "seconds": time.perf_counter() - began,
        "curve": run.curve,
        "losses": run.epoch_losses,
        "version": __version__,
        **run.facts,
    }
    run.begin("Saving")
    vectors.save(out)
    with storage.publishing(out, "vectors") as key, attempt.finishing(run):
        VectorSet.objects.create(
            owner_id=job.owner_id,
            name=job.name,
            corpus=corpus,
            job=job,
            folder=key,
            vocabulary=len(vectors.words),
            dim=vectors.dim,
            training=training,
        )


def analyze(attempt: Attempt, run: Run, out: Path) -> None:
    result = Result.objects.get(jobs=attempt.job)
    analysis = analysis_named(result.analysis)
    # One thread, so that training keeps its cores and the result repeats.
    run.threads = 1
    subject = result.vector_sets.get().subject()
    data = analysis.compute(subject, analysis.params.parse(result.params), run)
    with attempt.finishing(run):
        Result.objects.filter(id=result.id).update(data=data)


KINDS: dict[str, Callable[[Attempt, Run, Path], None]] = {
    Job.Kind.READ: read,
    Job.Kind.TRAIN: train,
    Job.Kind.ANALYZE: analyze,
}
