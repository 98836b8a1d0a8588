"""Scores on little text: Firth's defaults, gensim's, and a warm start."""

import re
import tempfile
import warnings

import numpy as np

import firth
from embeddings.analyses import evaluate
from embeddings.analyses import senses as senses_of
from embeddings.core.questions import benchmarks
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from tests import data

CORPORA = ["novels", "state-of-the-union.zip"]
METHODS = ["skipgram", "cbow", "fasttext", "glove", "ppmi-svd"]
BENNETS_AND_NEIGHBORS = {"bingley", "wickham", "collins", "bennet", "elizabeth", "darcy's", "jane"}
MERGED_NOUNS = [
    "wine", "carriage", "letter", "window", "marriage", "candle", "river", "pounds", "dinner",
    "prison", "hair", "garden", "coat", "winter", "chair", "daughter", "horse", "tears", "book",
    "street",
]  # fmt: skip


def score(words, rows):
    """The mean Spearman on WordSim-353 and SimLex-999."""
    found = evaluate.score(Vectors(words, rows), benchmarks.built_in()[:2], 0, Run())
    return float(np.mean([row.score for row in found]))


def score_of(vectors):
    return score(vectors.words, vectors.to_numpy())


def gensims(method, corpus):
    from gensim.models import FastText, Word2Vec

    if method not in ("skipgram", "cbow", "fasttext"):
        return np.nan
    encoded = corpus._encoded
    with tempfile.NamedTemporaryFile("w") as file:
        for ids in np.split(encoded.ids, encoded.boundaries[1:-1]):
            for start in range(0, len(ids), 10_000):
                print(*(encoded.words[id] for id in ids[start : start + 10_000]), file=file)
        file.flush()
        model = FastText if method == "fasttext" else Word2Vec
        found = model(corpus_file=file.name, sg=int(method != "cbow"), workers=2).wv
    return score(found.index_to_key, found.vectors)


def outcome(is_met):
    return "meets" if is_met else "SHORT OF"


def compare(method, corpora, english):
    table = []
    for name, corpus in corpora.items():
        row = [score_of(firth.train(corpus, method)), gensims(method, corpus), np.nan, np.nan]
        if method != "ppmi-svd":
            warm = firth.train(corpus, method, start_from=english)
            row[2:] = score(warm.words, warm._core.start), score_of(warm)
            if name == "novels":
                near = [word for word, _ in warm.neighbors("darcy", 5)]
                own = len(BENNETS_AND_NEIGHBORS.intersection(near))
                yield f"{method}, darcy: {', '.join(near)} ({own} of 5 from his novel)"
        print(f"| {method} | {name} |", *(f"{value:.3f} |" for value in row), flush=True)
        table.append(row)
    *_, prior, warm = np.mean(table, axis=0)
    if method != "ppmi-svd":
        yield f"{method}, warm start: {warm - prior:+.3f} on the prior ({outcome(warm >= prior)} 0)"


def banking(english):
    corpus = firth.read([data.FOLDER / f"banking77_{part}.csv" for part in ("train", "test")])
    (held_out,) = (name for name in corpus._encoded.facets["file"] if "test" in name)
    for title, start in {"from scratch": {}, "warm-started": {"start_from": english}}.items():
        vectors = firth.train(corpus, "skipgram", **start)
        found = firth.ask("downstream", vectors, label="category", test_file=held_out).data
        scores = {row["features"]: row["accuracy"] for row in found["scores"]}
        yield (
            f"Banking77, {title}: frozen {scores['frozen']:.3f} "
            f"({outcome(scores['frozen'] >= scores['tfidf'])} TF-IDF's {scores['tfidf']:.3f})"
        )


def senses(english):
    """Merges pairs of unrelated nouns into one word each, and counts the senses that are found
    again: an atom finds a sense if two of its words are among that noun's 30 nearest."""
    paths = sorted((data.FOLDER / "novels").rglob("*.txt"))
    # One novel is not UTF-8, and its few accents do not matter here.
    texts = [path.read_text(encoding="utf-8", errors="replace").lower() for path in paths]
    pairs = list(zip(MERGED_NOUNS[::2], MERGED_NOUNS[1::2], strict=True))
    merged = {noun: a + b for a, b in pairs for noun in (a, b)}
    pattern = re.compile(rf"\b({'|'.join(merged)})\b")
    mixed = [pattern.sub(lambda noun: merged[noun[0]], text) for text in texts]
    for title, start in {"from scratch": {}, "warm-started": {"start_from": english}}.items():
        apart, together = (firth.train(each, "skipgram", **start) for each in (texts, mixed))
        subject, params = Subject(together._core), senses_of.SensesParams()
        atoms, found = senses_of.compute(subject, params, Run()), 0
        for noun, word in merged.items():
            near = {each for each, _ in apart.neighbors(noun, 30)}
            answer = senses_of.finish(subject, senses_of.SensesParams(word=word), atoms)
            found += any(len(near.intersection(s.words)) >= 2 for s in answer.senses)
        yield f"senses, {title}: {found} of {len(merged)} found"


def run():
    with warnings.catch_warnings(action="ignore"):
        english = firth.ready_made("english")
        corpora = {name: firth.read(data.FOLDER / name) for name in CORPORA}
        print("| Method | Text | Defaults | gensim | Prior | Warm start |")
        verdicts = [each for method in METHODS for each in compare(method, corpora, english)]
        return "\n".join([*verdicts, *banking(english), *senses(english)])
