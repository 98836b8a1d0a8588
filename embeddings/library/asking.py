"""`firth.ask`: any of the portal's analyses, on objects instead of ids."""

import os
import pickle
import tempfile
import warnings
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import QUICK_SECONDS, AnyAnalysis
from embeddings.analyses.stability import RunsParams
from embeddings.core import pretrained
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions import benchmarks
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.senses.reading import AUTO, OWN
from embeddings.core.text.options import TextOptions
from embeddings.core.vector_parts.training_record import NOT_SHARED
from embeddings.library.answers import Answer
from embeddings.library.arguments import as_params, as_text
from embeddings.library.progress import progress_bar
from embeddings.library.reading import Corpus, Text, read
from embeddings.library.sources import path_of, source_for
from embeddings.library.training import cache_of, resamples_of
from embeddings.library.vectors import Vectors, as_vectors

_NO_CORPUS = "This analysis reads the text too; give it as `corpus`."
# For each set of vectors and each analysis, the last slow question and what was computed for it.
_last_computed: weakref.WeakKeyDictionary[object, dict[str, tuple[object, bytes]]] = (
    weakref.WeakKeyDictionary()
)


def ask(
    analysis: str,
    vectors: Vectors | str | os.PathLike[str],
    corpus: "Corpus | Text | None" = None,
    **params: Any,
) -> Answer:
    """Run an analysis, such as "neighbors", "bias" or "projection", with its parameters.

    `corpus` is for the analyses that read text. It defaults to the corpus that `train` was given.
    `others` takes vectors, `benchmark` a file, and `model` a Hugging Face name or a folder.
    The studies take `transform`, a matrix to use in place of the one that they would fit.
    `direction` takes `concepts`, a list of others to give its angles with.
    `stability` and `synonyms` take `resamples`, vectors to use in place of training them again.
    """
    if analysis not in ANALYSES:
        raise InputError(f"There is no analysis “{analysis}”; choose from {', '.join(ANALYSES)}.")
    asked, vectors = ANALYSES[analysis], as_vectors(vectors)
    named: dict[str, Any] = {
        name: params.pop(name)
        for name in ("others", "benchmark", "model")
        if name in asked.params.model_fields and params.get(name) is not None
    }
    runs = {"runs": params.pop("runs")} if asked.reads_resamples and "runs" in params else {}
    resamples = params.pop("resamples", ()) if asked.reads_resamples else ()
    concepts = params.pop("concepts", ()) if asked.reads_concepts else ()
    is_study = "window" in asked.params.model_fields and "where" in asked.params.model_fields
    transform = _transform(params.pop("transform", None), vectors.dim) if is_study else None
    model, models = _models(named.get("model", ""))
    question = as_params(asked.params, params | ({"model": model} if model else {}))
    needs_text = asked.reads_corpus or asked.reads_resamples
    _check_something_is_asked(asked, question, named)
    text = _as_corpus(corpus, vectors) if needs_text else None
    subject = Subject(
        vectors._core,
        name=vectors.name,
        id="1",
        corpus=text._encoded if text else None,
        others=_others(named.get("others", ()), asked.most_others),
        benchmark=_benchmark(named["benchmark"]) if "benchmark" in named else None,
        models=models,
        transform=transform,
        concepts=tuple(as_text("axis", each) for each in concepts),
    )
    with progress_bar() as run:
        # Training resamples is slow, so it is done unasked only if the answer consists of them.
        if resamples:
            subject = replace(
                subject, others=tuple(Subject(as_vectors(r)._core) for r in resamples)
            )
        elif runs or analysis == "stability":
            subject = _with_resamples(subject, vectors, text, RunsParams.parse(runs).runs, run)
        run.cache = cache_of(text) if text else None
        try:
            result = _answer(asked, subject, question, run)
        except InputError as error:
            if error.field == "corpus" and text is None:
                raise InputError(_NO_CORPUS, "corpus") from None
            raise
    if needs_text and text is None and not resamples and not getattr(question, "sentences", ""):
        warnings.warn("Without `corpus`, the answer has no contexts or passages.", stacklevel=2)
    return Answer(asked, question, result, subject)


def _answer(analysis: AnyAnalysis, subject: Subject, question: Params, run: Run) -> Result:
    """Like the portal, this uses a slow result again if only its last step is asked differently."""
    is_quick = analysis.estimate(subject, question) <= QUICK_SECONDS
    # A model's folder or a transform's array may have been changed since the last question.
    may_have_changed = dict(question).get("model") or subject.transform is not None
    if is_quick or may_have_changed:
        computed = analysis.compute(subject, question, run)
    else:
        kept, last = analysis.kept_params(question), _last_computed.setdefault(subject.vectors, {})
        inputs = filter(None, [subject.corpus, *(other.vectors for other in subject.others)])
        key = kept.model_dump(), subject.benchmark, list(map(weakref.ref, inputs))
        if analysis.name not in last or last[analysis.name][0] != key:
            last[analysis.name] = key, pickle.dumps(analysis.compute(subject, kept, run))
        # The last step changes the result that it is given, so each answer gets a copy.
        computed = pickle.loads(last[analysis.name][1])
    result: Result = analysis.finished(subject, question, computed)
    return result


def _check_something_is_asked(
    analysis: AnyAnalysis, question: Params, named: Mapping[str, Any]
) -> None:
    if not (ways := analysis.requires):
        return
    if not any(all(named.get(name) or getattr(question, name) for name in way) for way in ways):
        wanted = ", or ".join(" and ".join(f"`{name}`" for name in way) for way in ways)
        raise InputError(f"The analysis {analysis.name} needs {wanted}.")


def text_options_of(vectors: Vectors) -> dict[str, Any]:
    """The options that the training text was read with, so the same files give the same tokens."""
    options = vectors.training.text_options
    defaults = TextOptions().model_dump()
    # Defaults are left out, so that they do not override what suits the kind of input.
    return {
        name: value for name, value in options.items() if value not in (NOT_SHARED, defaults[name])
    }


def _as_corpus(given: "Corpus | Text | None", vectors: Vectors) -> Corpus | None:
    if given is None:
        return vectors._corpus
    return given if isinstance(given, Corpus) else read(given, **text_options_of(vectors))


def _others(given: Any, most: int) -> tuple[Subject, ...]:
    if isinstance(given, Mapping):
        named = [(str(name), as_vectors(each)) for name, each in given.items()]
    else:
        single = isinstance(given, Vectors | str) or not isinstance(given, Iterable)
        named = [(each.name, each) for each in map(as_vectors, [given] if single else given)]
    if len(named) > most:
        raise InputError(f"Choose {most} at most.", "others")
    numbered = enumerate(named, 2)
    return tuple(Subject(each._core, name=name, id=str(n)) for n, (name, each) in numbered)


def _transform(given: Any, dim: int) -> np.ndarray | None:
    if given is None:
        return None
    try:
        is_path = isinstance(given, str | os.PathLike)
        matrix = np.asarray(np.load(path_of(given, "the transform")) if is_path else given, float)
    except (OSError, ValueError, TypeError):
        raise InputError("`transform` should be a matrix or a .npy file.", "transform") from None
    if matrix.shape != (dim, dim) or not np.isfinite(matrix).all():
        raise InputError(f"`transform` should be {dim} × {dim} finite numbers.", "transform")
    return matrix


def _benchmark(path: str | os.PathLike[str]) -> benchmarks.Benchmark:
    with tempfile.TemporaryDirectory(prefix="firth-") as temporary:
        file = path_of(path, "the benchmark")
        return benchmarks.read(source_for(file, Path(temporary)), file.name)


def _models(given: str | os.PathLike[str]) -> tuple[str, pretrained.Models]:
    """Returns the value for the `model` parameter, and the `Models` to look it up in. Any model may
    be named here, and the portal's default models may be given by their short names too."""
    source = os.path.expanduser(given)
    contextual = pretrained.by_name(pretrained.DEFAULT_CONTEXT_MODELS)
    sentence = pretrained.by_name(pretrained.DEFAULT_SENTENCE_MODELS)
    if source in ("", AUTO, OWN):
        return source, pretrained.Models(contextual, sentence)
    own = pretrained.by_name([(contextual | sentence).get(source, source)])
    return next(iter(own)), pretrained.Models(own, own)


def _with_resamples(
    subject: Subject, vectors: Vectors, text: Corpus | None, runs: int, run: Run
) -> Subject:
    if text is None:
        raise InputError(_NO_CORPUS, "corpus")
    return replace(subject, others=tuple(map(Subject, resamples_of(vectors, text, runs, run))))
