"""How well concepts agree with people, as Pearson's r, and how fast documents are scored.

Settings were chosen on 2,500 of the rated words and 1,200 sentences of each kind. Those are left
out here, as are the 200 ratings that an axis is fitted to. The survey is too small to split.
"""

import re
import time

import numpy as np
import pandas as pd
import wordfreq

import firth
from tests import data

RATED, DRAWS, FITTED = data.FOLDER / "rated", 5, 200
MODEL = "e5-small-v2"


def line(title, found, target=None, peer=""):
    outcome = f" ({'meets' if found >= target else 'SHORT OF'} {target:.2f})" if target else ""
    return f"{title}: {found:.3f}{outcome}{peer}"


def cosines(english, words, **concept):
    rows = firth.ask("direction", english, words=list(words), **concept).data["words"]
    return pd.Series({row["word"]: row["cosine"] for row in rows})


def words(english):
    rated = pd.read_csv(RATED / "word-ratings.csv", keep_default_na=False)
    common = [w for w in wordfreq.top_n_list("en", 60_000) if re.fullmatch("[a-z][a-z']*", w)]
    rated = rated[rated["word"].isin(common[:50_000])]
    valence = rated.drop(rated.sample(2500, random_state=0).index).set_index("word")["valence"]
    alone = cosines(english, valence.index, axis="valence").corr(valence)
    improved = []
    for seed in range(DRAWS):
        given = valence.sample(FITTED, random_state=seed)
        rest = valence.drop(given.index)
        improved.append(cosines(english, rest.index, axis="valence", ratings=given).corr(rest))
    yield line(f"valence of {len(valence):,} words, seeds alone", alone, 0.60)
    yield line("the same, with 200 ratings", np.mean(improved), 0.70)


def survey(english):
    things, pairs = (pd.read_csv(RATED / f"culture-{name}.csv") for name in ("survey", "pairs"))
    things = things.set_index(things["word"].str.lower())
    for axis, target in {"gender": 0.80, "class": 0.55, "race": 0.65}.items():
        own = pairs[pairs["axis"] == axis][["high", "low"]].to_numpy().tolist()
        yield line(axis, cosines(english, things.index, pairs=own).corr(things[axis]), target)


def documents(english, source, sentences):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    corpus, vader = firth.read(sentences[["text", "rating"]]), SentimentIntensityAnalyzer()
    people = corpus.metadata["rating"]
    peer = sentences["text"].map(lambda text: vader.polarity_scores(text)["compound"])
    beside = f"; VADER {peer.corr(sentences['rating']):.3f}"
    for model in ("", MODEL):
        asked = {"axis": "valence", "model": model or None}
        alone = firth.ask("scores", english, corpus, **asked).column.corr(people)
        improved = []
        for seed in range(DRAWS):
            given = people.sample(FITTED, random_state=seed).reindex(people.index)
            partly = corpus.with_column("given", given)
            scores = firth.ask("scores", english, partly, ratings="given", **asked).column
            improved.append(scores[given.isna()].corr(people))
        title = f"{len(corpus):,} sentences of {source} by {model or 'word vectors'}"
        yield line(f"{title}, seeds alone", alone, 0.52, beside)
        yield line(f"{title}, with 200 ratings", np.mean(improved), 0.60)


def speed(english):
    tickets = pd.read_csv(data.FOLDER / "banking77_train.csv")
    for size in (100_000, 1_000_000):
        corpus = firth.read(tickets.sample(size, replace=True, random_state=0))
        start = time.perf_counter()
        assert len(firth.ask("scores", english, corpus, axis="valence").column) == size
        yield f"scoring {size:,} tickets: {time.perf_counter() - start:.1f} s"


def run():
    english, sentences = firth.ready_made("english"), pd.read_csv(RATED / "sentiment.csv")
    sentences = sentences.drop(sentences.groupby("source").sample(1200, random_state=0).index)
    lines = [*words(english), *survey(english)]
    for source, own in sentences.groupby("source"):
        lines += documents(english, source, own)
    return "\n".join([*lines, *speed(english)])
