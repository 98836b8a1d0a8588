"""What each kind of job does. Each ends by recording its outcome inside `attempt.finishing`."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from threadpoolctl import threadpool_limits

from embeddings import storage
from embeddings.accounts import disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import Inputs
from embeddings.accounts.visibility import without_private_names
from embeddings.analyses import debias
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import SHORT_SECONDS
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.formats.importing import import_vectors, name_of
from embeddings.core.methods import METHODS, resampling
from embeddings.core.ready_made import entry_named
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus as EncodedCorpus
from embeddings.core.text.encoder import encode
from embeddings.core.text.summary import summarize
from embeddings.core.vector_parts.training_record import ImportedFile
from embeddings.core.vectors import Vectors
from embeddings.jobs import checkpointing, priors, report_files, submit
from embeddings.jobs.attempt import Attempt
from embeddings.jobs.slices import Slice
from embeddings.models import Corpus, Job, Result, Upload, VectorSet


def _corpus(job: Job) -> Corpus:
    if job.corpus is None:
        raise InputError("The corpus was deleted.")
    return job.corpus


def _temporary(run: Run) -> Path:
    return Path(tempfile.mkdtemp(dir=run.scratch))


def _from_files(corpus: Corpus, run: Run, out: Path) -> EncodedCorpus:
    run.begin("Fetching")
    try:
        return encode(
            corpus.upload.sources(),
            corpus.text_options,
            out,
            run,
            corpus.earlier_encodings(),
            corpus.open_sheet(),
        )
    except OverLimit:
        # Delete the refused files so that they use no quota, unless another corpus needs them.
        shared = corpus.upload.corpora.count() > 1 or corpus.upload.additions.exists()
        if corpus.upload.folder and not shared:
            Upload.objects.filter(id=corpus.upload_id).update(folder="", size=0)
            storage.remove(corpus.upload.folder)
        raise


def read(attempt: Attempt, run: Run, out: Path) -> None:
    corpus, slicing = _corpus(attempt.job), attempt.job.params
    if slicing:
        encoded = Slice(**slicing).make(corpus.options["where"], out)
    else:
        encoded = _from_files(corpus, run, out)
    encoded.write_originals(run)
    summary = summarize(encoded) | {"is_sliced": bool(slicing)}
    with storage.publishing(out, "corpora") as stored, attempt.finishing(run, stored.size):
        Corpus.objects.filter(id=corpus.id).update(
            folder=stored.key,
            size=stored.size,
            tokens=encoded.tokens,
            vocabulary=len(encoded.counts),
            documents=encoded.documents,
            summary=summary,
        )


def train(attempt: Attempt, run: Run, out: Path) -> None:
    job = attempt.job
    corpus, method = _corpus(job), METHODS[job.method]
    prior = priors.for_job(job) if job.kind == Job.Kind.TRAIN else None
    start_dim = prior.suggested_dim(method.name) if prior else None
    encoded, params = corpus.open(), submit.resolve(corpus, method, job.params, start_dim)
    attempt.write(params=params.model_dump())
    run.cache = storage.path(storage.cache_key(corpus.folder))
    run.sentence_models = settings.MODELS.sentence
    checkpointing.attach(attempt, run)
    if job.kind == Job.Kind.RESAMPLE:
        run.begin("Resampling")
        sample = resampling.Resampled(encoded, job.params["seed"], _temporary(run))
        source = VectorSet.objects.get(jobs=job)
        original = replace(source.open(), training=source.record)
        vectors = resampling.train(method, sample, params, run, original)
    else:
        vectors = method.train(encoded, params, run, prior)
    # The training record is kept after the corpus is deleted, so remove file names now unless the
    # trainer owns the corpus.
    if corpus.owner_id != job.owner_id:
        hidden = without_private_names(vectors.training).text_options
        vectors.training = replace(vectors.training, text_options=hidden)
    is_resample = job.kind == Job.Kind.RESAMPLE
    personal_rows = [] if is_resample else disguises.find_personal_rows(vectors, encoded)
    _publish(attempt, run, out, vectors, personal_rows)


def make_ready_made(attempt: Attempt, run: Run, out: Path) -> None:
    entry = entry_named(attempt.job.params["name"], settings.SHELF)
    _publish(attempt, run, out, entry.make(_temporary(run), run), [], entry.name)


def import_file(attempt: Attempt, run: Run, out: Path) -> None:
    if attempt.job.upload is None:
        raise InputError("The uploaded file was deleted.")
    sources = attempt.job.upload.sources()
    imported = import_vectors(sources[0], _temporary(run), run, sources[1:])
    # A file that Firth wrote brings its own training record, to which we add where it came from.
    origin = ImportedFile(name_of(sources), imported.format, imported.notes)
    imported.vectors.training = replace(imported.vectors.training, imported=origin)
    personal_rows = disguises.find_personal_rows(imported.vectors, None)
    _publish(attempt, run, out, imported.vectors, personal_rows)


def save_debiased(attempt: Attempt, run: Run, out: Path) -> None:
    source = VectorSet.objects.get(jobs=attempt.job)
    run.begin("Neutralizing")
    vectors = Grant(source, attempt.job.owner).vectors
    plan = debias.Plan.of(vectors, debias.DebiasParams.parse(attempt.job.params))
    attempt.job.corpus_id = source.corpus_id
    is_own = source.owner_id == attempt.job.owner_id
    record = source.record if is_own else without_private_names(source.record)
    debiased = plan.apply(replace(vectors, training=record))
    _publish(attempt, run, out, debiased, disguises.personal_rows(source))


def _publish(
    attempt: Attempt,
    run: Run,
    out: Path,
    vectors: Vectors,
    personal_rows: list[int],
    ready_made: str = "",
) -> None:
    job = attempt.job
    run.begin("Saving")
    vectors.save(out)
    with storage.publishing(out, "vectors") as stored, attempt.finishing(run, stored.size):
        VectorSet.objects.create(
            owner_id=job.owner_id,
            name=job.name,
            corpus=Corpus.objects.filter(id=job.corpus_id).first() if job.corpus_id else None,
            job=job,
            resample_of_id=job.source_id if job.kind == Job.Kind.RESAMPLE else None,
            folder=stored.key,
            size=stored.size,
            vocabulary=len(vectors.words),
            dim=vectors.dim,
            ready_made=ready_made,
            personal_rows=personal_rows,
            published=bool(ready_made),
            training=vectors.training.as_dict(),
        )


class TooLongForLane(Exception):
    """The job was queued as short because its slow part was cached, but the cache is on another
    machine or has been removed."""


def _keep_lane_short(seconds: float) -> None:
    if seconds > SHORT_SECONDS:
        raise TooLongForLane


def analyze(attempt: Attempt, run: Run, out: Path) -> None:
    result = Result.objects.get(jobs=attempt.job)
    analysis, inputs = ANALYSES[result.analysis], Inputs.of(result)
    if inputs.corpus:
        run.cache = storage.path(storage.cache_key(inputs.corpus.folder))
    if attempt.job.lane == Job.Lane.SHORT:
        run.expect = _keep_lane_short
        long_jobs = Job.objects.filter(lane=Job.Lane.LONG, status=Job.Status.RUNNING)
        if not analysis.borrows_cores or long_jobs.exists():
            # One thread leaves the other cores to training.
            run.threads = 1
    with threadpool_limits(run.threads):
        found = analysis.compute(inputs.subject(), analysis.params.parse(result.params), run)
    text = json.dumps(found.model_dump(), allow_nan=False)
    with attempt.finishing(run):
        Result.objects.filter(id=result.id).update(text=text)


KINDS: dict[str, Callable[[Attempt, Run, Path], None]] = {
    Job.Kind.READ: read,
    Job.Kind.TRAIN: train,
    Job.Kind.RESAMPLE: train,
    Job.Kind.IMPORT: import_file,
    Job.Kind.DEBIAS: save_debiased,
    Job.Kind.ANALYZE: analyze,
    Job.Kind.WRITE_REPORT: report_files.write,
    Job.Kind.READY_MADE: make_ready_made,
}
