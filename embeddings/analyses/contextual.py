"""One vector for each occurrence of a word, at each layer of a network that reads its passage."""

import numpy as np

from embeddings.core import limits, pretrained
from embeddings.core.documents import averaging, texts
from embeddings.core.errors import InputError
from embeddings.core.geometry import alignment, layouts
from embeddings.core.methods.elmo import RUN_TOKENS
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import list_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import citations, passages
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.words import lookup

# The name under which an elmo vector set offers its own network.
OWN = "own"
_READ_CHARACTERS, _SHOWN_CHARACTERS = 250, 90


class ContextualParams(Params):
    word: str = word_param("Word")
    model: str = word_param("Model")
    sentences: str = list_param(
        "Sentences of your own", "One a line. Left empty, the corpus's passages are used."
    )
    occurrences: int = param(60, "Passages", "", ge=2, le=limits.CONTEXTUAL_PASSAGES)
    clusters: int = param(2, "Clusters", "", ge=1, le=8)
    layer: int = param(-1, "Layer", "0 is the static input, and -1 is the last.", ge=-1, le=200)


def offered(subject: Subject) -> dict[str, str]:
    return ({OWN: OWN} if subject.vectors.network else {}) | dict(subject.models.contextual)


def _model(subject: Subject, params: ContextualParams) -> str:
    return params.model or next(iter(offered(subject)), "")


def _typed(subject: Subject, params: ContextualParams) -> tuple[list[Row], list[str]]:
    """Every occurrence in the typed sentences, and the sentences that have none."""
    own = subject.vectors.normalizer
    normalizer = Normalizer(own.tokenizer if own else "words", True, own.language if own else "")
    found, without = [], []
    for line in filter(None, map(str.strip, params.sentences.splitlines())):
        spans = passages.find_in(normalizer, line, params.word)
        found += [{"before": line[:a], "match": line[a:b], "after": line[b:]} for a, b in spans]
        without += [] if spans else [line]
    return found, without


def _id_in_corpus(subject: Subject, typed: str) -> int | None:
    """Look the word up in the corpus, which also has the words that are too rare for a vector."""
    if subject.corpus is None:
        return None
    index = subject.corpus.index
    return index.get(typed, index.get("_".join(subject.corpus.normalizer.tokens(typed))))


def _embed(
    subject: Subject, model: str, found: list[Row], run: Run
) -> tuple[list[str], np.ndarray, list[list[str]]]:
    if model == OWN and subject.vectors.network:
        from embeddings.core.methods.elmo import reading

        return reading.in_context(
            subject.vectors, [(p["before"], p["match"], p["after"]) for p in found], run
        )
    from embeddings.core.pretrained import encoders

    spans = [
        (p["before"] + p["match"] + p["after"], len(p["before"]), len(p["before"] + p["match"]))
        for p in found
    ]
    return encoders.in_context(pretrained.source_of(model, subject.models.contextual), spans, run)


def _reach(subject: Subject, model: str, found: list[Row], run: Run) -> Row:
    """How many passages were too long for the model to read whole, and what its limit is."""
    if model == OWN and subject.vectors.network:
        sides = ((p["before"] + p["match"], p["match"] + p["after"]) for p in found)
        longest = [max(len(subject.vectors.tokens_of(side)) for side in both) for both in sides]
        return {"cut": sum(size > RUN_TOKENS for size in longest), "limit": RUN_TOKENS}
    from embeddings.core.pretrained import encoders

    source = pretrained.source_of(model, subject.models.contextual)
    whole = [p["before"] + p["match"] + p["after"] for p in found]
    cut, limit = encoders.past_limit(source, whole, run)
    return {"cut": cut, "limit": limit}


def compute(subject: Subject, params: ContextualParams, run: Run) -> Data:
    data: Data = {"layers": [], "passages": [], "without_word": [], "missing": []}
    if not params.word:
        return data
    found: list[Row] = []
    if params.sentences:
        found, data["without_word"] = _typed(subject, params)
    elif (word := _id_in_corpus(subject, params.word)) is None:
        data["missing"] = lookup.explain_all(subject.vectors, [params.word])
    else:
        positions = passages.occurrences(corpus := subject.require_corpus(), word)
        chosen = passages.spread(positions, params.occurrences).tolist()
        found, data["total"] = (
            [passages.quote(corpus, at, _READ_CHARACTERS) for at in chosen],
            len(positions),
        )
        found = [passage for passage in found if passage["match"].strip()]
    if len(found) < 2:
        return data | {"found": len(found)}

    names, vectors, pieces = _embed(subject, model := _model(subject, params), found, run)
    run.begin("Clustering")
    units = averaging.unit(vectors)
    # Senses separate best a little below the last layer, which is specialized for training.
    clustered = round(0.8 * (len(names) - 1))
    labels, central = layouts.clusters(units[clustered], params.clusters)
    return data | {
        "model": model,
        **_reach(subject, model, found, run),
        "clustered_at": names[clustered],
        "pieces": max(pieces, key=len),
        "passages": [
            passages.narrowed(passage, _SHOWN_CHARACTERS) | {"cluster": label + 1, "typical": fit}
            for passage, label, fit in zip(found, labels.tolist(), central.tolist(), strict=True)
        ],
        "layers": [
            {"name": name} | layer
            for name, layer in zip(names, _layers(units, labels), strict=True)
        ],
    }


def _layers(units: np.ndarray, labels: np.ndarray) -> list[Row]:
    from sklearn.metrics import silhouette_score

    layers: list[Row] = []
    above = None
    for layer in units[::-1]:
        places = layouts.pca(layer.astype(float), 2)[0]
        if varies := bool(places.any()):
            places /= np.linalg.norm(places, axis=1).max()
            # Rotate to match the layer above, so that points move smoothly from layer to layer.
            places = above = places if above is None else places @ alignment.rotation(places, above)
        parted = varies and 0 < labels.max() < len(labels) - 1
        layers.append(
            {
                "mean_cosine": float(
                    (layer @ layer.T)[np.triu_indices(len(layer), 1)].mean().clip(-1, 1)
                ),
                "silhouette": float(silhouette_score(layer, labels, metric="cosine"))
                if parted
                else None,
                "points": places.round(4).tolist(),
            }
        )
    return layers[::-1]


def finish(subject: Subject, params: ContextualParams, data: Data) -> Data:
    citations.add_to(subject.corpus, data["passages"])
    last = len(data["layers"]) - 1
    return data | {"layer": last if params.layer < 0 else min(params.layer, last)}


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
    return (count > 1) * (12 + 0.2 * count)


ANALYSIS = Analysis(
    "contextual",
    ContextualParams,
    f"{__name__}:compute",
    check=check,
    seconds=seconds,
    reads_corpus=True,
    finish=finish,
    finish_params=("layer",),
)
