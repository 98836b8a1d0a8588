"""Finds the occurrences of a word, embeds each at every layer, and clusters them."""

import numpy as np

from embeddings.analyses.contextual.result import (
    OWN,
    ClusteredUse,
    ContextualParams,
    ContextualResult,
    NetworkLayer,
)
from embeddings.core import limits, pretrained
from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.geometry import alignment, layouts
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.methods.elmo import RUN_TOKENS
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.words import lookup

_READ_CHARACTERS, _SHOWN_CHARACTERS = 250, 90


def offered(subject: Subject) -> dict[str, str]:
    return ({OWN: OWN} if subject.vectors.network else {}) | dict(subject.models.contextual)


def _model(subject: Subject, params: ContextualParams) -> str:
    return params.model or next(iter(offered(subject)), "")


def _typed(subject: Subject, params: ContextualParams) -> tuple[list[Use], list[str]]:
    """Every occurrence in the typed sentences, and the sentences that have none."""
    own = subject.vectors.normalizer
    normalizer = Normalizer(own.tokenizer if own else "words", True, own.language if own else "")
    found, without = [], []
    for line in filter(None, map(str.strip, params.sentences.splitlines())):
        spans = passages.find_in(normalizer, line, params.word)
        found += [Use(before=line[:a], match=line[a:b], after=line[b:]) for a, b in spans]
        without += [] if spans else [line]
    return found, without


def _id_in_corpus(subject: Subject, typed: str) -> int | None:
    """Look the word up in the corpus, which also has the words that are too rare for a vector."""
    if subject.corpus is None:
        return None
    index = subject.corpus.index
    return index.get(typed, index.get("_".join(subject.corpus.normalizer.tokens(typed))))


def _embed(
    subject: Subject, model: str, found: list[Use], run: Run
) -> tuple[list[str], np.ndarray, list[list[str]]]:
    if model == OWN and subject.vectors.network:
        from embeddings.core.methods.elmo import reading

        return reading.in_context(subject.vectors, [p.parts for p in found], run)
    from embeddings.core.pretrained import encoders

    spans = [("".join(p.parts), len(p.before), len(p.before + p.match)) for p in found]
    return encoders.in_context(pretrained.source_of(model, subject.models.contextual), spans, run)


def _reach(subject: Subject, model: str, found: list[Use], run: Run) -> tuple[int, int]:
    """How many passages were too long for the model to read whole, and what its limit is."""
    if model == OWN and subject.vectors.network:
        sides = ((p.before + p.match, p.match + p.after) for p in found)
        longest = [max(len(subject.vectors.tokens_of(side)) for side in both) for both in sides]
        return sum(size > RUN_TOKENS for size in longest), RUN_TOKENS
    from embeddings.core.pretrained import encoders

    source = pretrained.source_of(model, subject.models.contextual)
    whole = ["".join(p.parts) for p in found]
    return encoders.past_limit(source, whole, run)


def compute(subject: Subject, params: ContextualParams, run: Run) -> ContextualResult:
    result = ContextualResult()
    if not params.word:
        return result
    if params.sentences:
        found, result.without_word = _typed(subject, params)
    elif (word := _id_in_corpus(subject, params.word)) is None:
        return ContextualResult.of(
            missing=lookup.explain_all(subject.vectors, [params.word]), found=0
        )
    else:
        positions = passages.occurrences(corpus := subject.require_corpus(), word)
        chosen = passages.spread(positions, params.occurrences).tolist()
        quoted = (Use.model_validate(passages.quote(corpus, at, _READ_CHARACTERS)) for at in chosen)
        found, result.total = [use for use in quoted if use.match.strip()], len(positions)
    if len(found) < 2:
        result.found = len(found)
        return result

    result.model = _model(subject, params)
    names, vectors, pieces = _embed(subject, result.model, found, run)
    run.begin("Clustering")
    units = unit(vectors)
    # Senses separate best a little below the last layer, which is specialized for training.
    clustered = round(0.8 * (len(names) - 1))
    labels, central = layouts.clusters(units[clustered], params.clusters)
    result.cut, result.limit = _reach(subject, result.model, found, run)
    result.clustered_at, result.pieces = names[clustered], max(pieces, key=len)
    result.passages = [
        ClusteredUse(
            **passages.narrowed(dict(use), _SHOWN_CHARACTERS), cluster=label + 1, typical=fit
        )
        for use, label, fit in zip(found, labels.tolist(), central.tolist(), strict=True)
    ]
    result.layers = _layers(names, units, labels)
    return result


def _layers(names: list[str], units: np.ndarray, labels: np.ndarray) -> list[NetworkLayer]:
    from sklearn.metrics import silhouette_score

    layers = []
    above = None
    for name, layer in zip(names[::-1], units[::-1], strict=True):
        places = layouts.pca(layer.astype(float), 2)[0]
        if varies := bool(places.any()):
            places /= np.linalg.norm(places, axis=1).max()
            # Rotate to match the layer above, so that points move smoothly from layer to layer.
            places = above = places if above is None else places @ alignment.rotation(places, above)
        parted = varies and 0 < labels.max() < len(labels) - 1
        layers.append(
            NetworkLayer(
                name=name,
                mean_cosine=(layer @ layer.T)[np.triu_indices(len(layer), 1)].mean().clip(-1, 1),
                silhouette=silhouette_score(layer, labels, metric="cosine") if parted else None,
                points=places.round(4).tolist(),
            )
        )
    return layers[::-1]


def finish(
    subject: Subject, params: ContextualParams, result: ContextualResult
) -> ContextualResult:
    last = len(result.layers) - 1
    result.layer = last if params.layer < 0 else min(params.layer, last)
    return result


def unavailable(subject: Subject) -> str:
    if offered(subject):
        return ""
    return (
        "This needs a network that reads whole passages. Train an ELMo set, or ask whoever runs "
        "this portal to offer a contextual model."
    )


def check(subject: Subject, params: ContextualParams) -> None:
    if not params.word:
        return
    pretrained.source_of(_model(subject, params), offered(subject))
    if not params.sentences:
        if subject.corpus is None:
            raise InputError(
                "These vectors have no corpus to take passages from; type some.", "sentences"
            )
        texts.require_passages(subject)
    elif len(_typed(subject, params)[0]) > limits.CONTEXTUAL_PASSAGES:
        raise InputError(
            f"Keep to {limits.CONTEXTUAL_PASSAGES} occurrences of the word.", "sentences"
        )


def seconds(subject: Subject, params: ContextualParams) -> float:
    if not params.word:
        return 0.0
    if params.sentences:
        count = len(_typed(subject, params)[0])
    else:
        count = 0 if _id_in_corpus(subject, params.word) is None else params.occurrences
    return 12 + 0.2 * count if count > 1 else 0.0
