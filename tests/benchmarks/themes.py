"""Themes and labels on Banking77, beside BERTopic, k-means and TF-IDF.

Settings were chosen on Banking77's training file, the first 40 long Wikipedia articles, the
addresses and the novels. The test file and the later articles played no part in that. Times are of
the processor, within one process, so they can be compared on a busy machine.
"""

import lzma
import resource
import sys
import time
import warnings
from itertools import islice, pairwise

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score as nmi

import firth
from tests import data
from tests.benchmarks.concepts import line

TEACHER, DRAWS, ROUNDS = "sentence-transformers/all-MiniLM-L6-v2", 3, 8


def timed(function, *arguments, **named):
    start = time.process_time()
    return function(*arguments, **named), time.process_time() - start


def k_means(rows, count):
    return KMeans(count, n_init=4, random_state=0).fit_predict(rows)


def bertopic(texts, rows):
    """Its defaults, with a seed. Returns its topics, and the same with the outliers placed."""
    from bertopic import BERTopic
    from umap import UMAP

    with warnings.catch_warnings(action="ignore"):
        model = BERTopic(umap_model=UMAP(15, 5, "cosine", min_dist=0.0, random_state=0))
        (topics, _), seconds = timed(model.fit_transform, texts, rows)
        placed = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=rows)
    return np.array(topics), placed, seconds


def themes(title, tickets):
    """Returns the distilled vectors, the seconds for those and for the themes, and the result."""
    corpus, truth = firth.read(tickets), tickets["category"]
    vectors, distilling = timed(firth.train, corpus, "distilled")
    unasked = firth.ask("documents", vectors, corpus).column
    found, seconds = timed(firth.ask, "documents", vectors, corpus, clusters=77)
    beside = (
        f"; {nmi(truth, unasked):.3f} with the {unasked.nunique()} themes that Firth suggests; "
        f"k-means on the same vectors {nmi(truth, k_means(vectors.embed(tickets['text']), 77)):.3f}"
    )
    said = line(f"{title}, NMI of 77 themes", nmi(truth, found.column), 0.79, beside)
    return vectors, (distilling, seconds), said


def peers(tickets, distilling, ours):
    from sentence_transformers import SentenceTransformer

    texts, truth = list(tickets["text"]), tickets["category"]
    rows, encoding = timed(SentenceTransformer(TEACHER).encode, texts)
    yield f"k-means on the teacher: {nmi(truth, k_means(rows, 77)):.3f}"
    topics, placed, theirs = bertopic(texts, rows)
    yield (
        f"BERTopic: {nmi(truth, topics):.3f} with {topics.max() + 1} topics and "
        f"{np.mean(topics < 0):.0%} outliers, and {nmi(truth, placed):.3f} with those placed"
    )
    yield (
        f"seconds: themes and map {ours:.1f} after distilling {distilling:.1f}; BERTopic "
        f"{theirs:.1f} after encoding {encoding:.1f}. That is "
        f"{ours / theirs:.2f} of its time from vectors, and "
        f"{(ours + distilling) / (theirs + encoding):.2f} from text (target 0.20)"
    )


def some_of(truth, each, seed):
    return truth.where(truth.index.isin(truth.groupby(truth).sample(each, random_state=seed).index))


def labels(vectors, corpus, given):
    return firth.ask("labels", vectors, corpus.with_column("given", given), label="given")


def calibration_error(confidence, is_right):
    """The mean gap between confidence and accuracy, in ten bands of equal size."""
    confidence, is_right = np.array(confidence, float), np.array(is_right)
    bands = np.array_split(confidence.argsort(), 10)
    return np.mean([abs(confidence[band].mean() - is_right[band].mean()) for band in bands])


def five_labels(title, vectors, tickets, new):
    corpus, truth, draws = firth.read(tickets), tickets["category"], []
    tf_idf = TfidfVectorizer().fit_transform(tickets["text"])
    for seed in range(DRAWS):
        rest = (given := some_of(truth, 5, seed)).isna().to_numpy()
        answer = labels(vectors, corpus, given)
        peer = LogisticRegression(C=20).fit(tf_idf[~rest], truth[~rest])
        is_right, made = (answer.column == truth)[rest], answer.predict(new["text"])
        is_new_right = made["label"] == new["category"]
        error = calibration_error(np.array(answer.data["confidence"])[rest], is_right)
        new_error = calibration_error(made["confidence"], is_new_right)
        by_peer = peer.score(tf_idf[rest], truth[rest])
        draws.append([is_right.mean(), by_peer, error, is_new_right.mean(), new_error])
    ours, peer, error, on_new, new_error = np.mean(draws, axis=0)
    beside = (
        f"; TF-IDF {peer:.3f}; calibration error {error:.3f}; on the other file as new texts "
        f"{on_new:.3f}, with an error of {new_error:.3f}"
    )
    return line(f"{title}, five labels an intent", ours, 0.81, beside)


def choosing(vectors, tickets):
    """A quarter of the tickets are never labelled, and are what both ways are scored on."""
    truth, is_new = tickets["category"], tickets.index % 4 == 0
    corpus, own = firth.read(tickets[~is_new]), truth[~is_new].reset_index(drop=True)
    scores = {}
    for way in ("chosen", "random"):
        answer = labels(vectors, corpus, given := some_of(own, 2, 0))
        for round_ in range(ROUNDS):
            asked = [each["number"] - 1 for each in answer.data["next"]]
            if way == "random":
                asked = own[given.isna()].sample(len(asked), random_state=round_).index
            given[asked] = own[asked]
            answer = labels(vectors, corpus, given)
        right = (answer.predict(tickets["text"][is_new])["label"] == truth[is_new]).mean()
        shown = answer.data["accuracy"]
        scores[way] = f"{way} {right:.3f} (shown as {shown['low']:.2f} to {shown['high']:.2f})"
    return f"two labels an intent and {20 * ROUNDS} more: {', '.join(scores.values())}"


def planted(vectors, tickets):
    corpus, truth, rng = firth.read(tickets), tickets["category"], np.random.default_rng(0)
    spoilt = truth.mask(rng.random(len(truth)) < 0.05, rng.permutation(truth))
    is_wrong = (spoilt != truth).to_numpy()
    listed = np.array(labels(vectors, corpus, spoilt).data["wrong_numbers"]) - 1
    yield (
        f"of {is_wrong.sum()} planted wrong labels, {is_wrong[listed].sum()} are among the "
        f"{len(listed)} listed"
    )
    is_stranger = truth.isin(truth.unique()[::11]).to_numpy()
    given = some_of(truth, 10, 0).mask(is_stranger)
    listed = np.array(labels(vectors, corpus, given).data["misfit_numbers"]) - 1
    yield (
        f"of {is_stranger.sum()} tickets of seven intents without labels, "
        f"{is_stranger[listed].sum()} are among the {len(listed)} that fit no label"
    )
    answer = labels(vectors, corpus, some_of(pd.Series(rng.permutation(truth)), 10, 0))
    yield (
        f"random labels: accuracy {answer.data['accuracy']['accuracy']:.3f}, mean confidence "
        f"{pd.Series(answer.data['confidence']).mean():.3f}, "
        f"{len(answer.data['wrong_numbers'])} listed as wrong"
    )
    described = firth.ask("labels", vectors, corpus, descriptions=list(truth.unique())).column
    yield f"the intents' names as descriptions, with no label: {(described == truth).mean():.3f}"


def articles():
    """The paragraphs of 40 Wikipedia articles. A title is a short line that the next repeats."""
    found = []
    with lzma.open(data.FOLDER / "wikipedia-16m.txt.xz", "rt") as file:
        for last, text in pairwise(map(str.strip, islice(file, 40_000, 70_000))):
            if 0 < len(last) < 40 and last[-1].isalnum() and last in text[:80]:
                found.append([])
            if found and len(text.split()) > 30:
                found[-1].append(text)
    long = [each[:80] for each in found if len(each) >= 25][:40]
    table = pd.DataFrame(
        [(t, n) for n, each in enumerate(long) for t in each], columns=["text", "n"]
    )
    english = firth.ready_made("english")
    ours = firth.ask("documents", english, firth.read(table[["text"]]), clusters=len(long)).column
    peer = nmi(table["n"], k_means(english.embed(table["text"]), len(long)))
    title = f"{len(table):,} paragraphs against their {len(long)} articles, by english"
    return line(title, nmi(table["n"], ours), peer=f"; k-means on the same vectors {peer:.3f}")


def lines():
    train, test = (pd.read_csv(data.FOLDER / f"banking77_{n}.csv") for n in ("train", "test"))
    of_train, seconds, said = themes("training file", train)
    yield said
    yield five_labels("training file", of_train, train, test)
    of_test, _, said = themes("test file", test)
    yield said
    yield five_labels("test file", of_test, test, train)
    yield choosing(of_test, test)
    yield from planted(of_test, test)
    yield articles()
    yield "on the training file:"
    yield from peers(train, *seconds)


def scale():
    """Each ticket is two of Banking77's joined, so that few are alike."""
    tickets, english = pd.read_csv(data.FOLDER / "banking77_train.csv"), firth.ready_made("english")
    for size in (100_000, 1_000_000):
        a, b = (
            tickets.sample(size, replace=True, random_state=n, ignore_index=True) for n in (0, 1)
        )
        corpus = firth.read(pd.DataFrame({"text": a["text"] + " " + b["text"]}))
        _, for_themes = timed(firth.ask, "documents", english, corpus)
        _, for_labels = timed(labels, english, corpus, some_of(a["category"], 5, 0))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak /= 2**30 if sys.platform == "darwin" else 2**20
        print(
            f"{size:,} tickets: themes {for_themes:.1f} s, labels {for_labels:.1f} s, {peak:.1f} GB"
        )


if __name__ == "__main__":
    scale()
