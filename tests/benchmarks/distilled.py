"""Distilled vectors beside their teacher, BM25 and model2vec.

The settings were chosen on Banking77's training queries, the State of the Union and sentiment.csv.
Banking77's test queries, the STS benchmark and the novels played no part in that. Speeds are in
processor time, summed over threads. Only the time to the first search is by the clock.
"""

import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import firth
from embeddings.core.documents import texts as documents
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from tests import data
from tests.benchmarks import search
from tests.benchmarks.contestants import peak_megabytes
from tests.benchmarks.transformers_speed import timed
from tests.portal import Portal, Visitor
from tests.servers import wait_for

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
TRAIN, TEST = (data.FOLDER / f"banking77_{part}.csv" for part in ("train", "test"))
TOP = 10


def judged(is_met, target):
    return f"{'meets' if is_met else 'SHORT OF'} {target}"


def taught(texts):
    from embeddings.core.pretrained import whole_texts

    return whole_texts.encode(TEACHER, list(texts), Run()).rows


def teachers_folder():
    from embeddings.core.pretrained import loading

    return next(loading._folders(TEACHER, Run()))


def model2vec():
    """Made from the same teacher by its own package, and not one of its published models."""
    from model2vec.distill import distill

    return distill(teachers_folder(), device="cpu", quantize_to="float32").encode


def nearest(queries, rows):
    return np.argpartition(-unit(queries) @ unit(rows).T, TOP, axis=1)[:, :TOP]


def with_a_slip(text, rng):
    """Two letters of its longest word change places."""
    word = max(re.findall(r"\w+", text), key=len)
    at = rng.randrange(max(1, len(word) - 1))
    return text.replace(word, word[:at] + word[at : at + 2][::-1] + word[at + 2 :], 1)


def precision(vectors, corpus, peers):
    train, test, rng = pd.read_csv(TRAIN), pd.read_csv(TEST), random.Random(0)
    labels, wanted = (table["category"].to_numpy(str) for table in (train, test))
    slipped, found, with_slips = [with_a_slip(text, rng) for text in test["text"]], {}, {}
    for name, encode in {"Firth": vectors.embed, **peers}.items():
        rows = encode(train["text"].tolist())
        for queries, scores in (test["text"].tolist(), found), (slipped, with_slips):
            scores[name] = (labels[nearest(encode(queries), rows)] == wanted[:, None]).mean()
    column, subject = corpus.metadata["category"], Subject(vectors._core, corpus=corpus)
    codes = [list(column.labels).index(label) for label in wanted]
    others = search.precisions(subject, test["text"].tolist(), codes, column.codes).mean()
    is_met = found["Firth"] >= max(0.86, found["the teacher"] - 0.01)
    found |= {"BM25": others["BM25"], "Firth with BM25": others["Combined"]}
    return (
        f"precision at {TOP}: {listed(found)} ({judged(is_met, '0.86 and the teacher less 0.01')})"
        f"\nwith a slip in each query's longest word: {listed(with_slips)}"
    )


def listed(scores):
    return ", ".join(f"{name} {score:.3f}" for name, score in scores.items())


def short_texts(count):
    """Each is a Banking77 query with a word of another, so that nearly all are different."""
    queries, rng = pd.read_csv(TRAIN)["text"].tolist(), random.Random(0)
    return [
        f"{rng.choice(queries)} {rng.choice(rng.choice(queries).split())}" for _ in range(count)
    ]


def speed(vectors, corpus, by_model2vec):
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import CountVectorizer

    many, plain = short_texts(100_000), firth.train(corpus, "ppmi-svd")
    counter, matrix = CountVectorizer(vocabulary=plain.words, dtype=np.float32), plain.to_numpy()
    ours, peer, ordinary, counting = (
        min(timed(encode, many)[1] for _ in range(3))
        for encode in (
            vectors.embed,
            by_model2vec,
            plain.embed,
            lambda texts: counter.transform(texts) @ matrix,
        )
    )
    teacher = (
        100 * timed(SentenceTransformer(teachers_folder(), device="cpu").encode, many[:1000])[1]
    )
    rounded = 100 * timed(taught, many[:1000])[1]
    return (
        f"100,000 short texts: {ours:.2f} s; the teacher under sentence-transformers, from 1,000, "
        f"{teacher:.0f} s ({teacher / ours:.0f}×, {judged(teacher >= 200 * ours, '200×')}), and "
        f"under Firth {rounded:.0f} s ({rounded / ours:.0f}×); model2vec {peer:.2f} s "
        f"({peer / ours:.1f}×, {judged(peer >= 2 * ours, '2×')})\n"
        f"the same by PPMI + SVD: {ordinary:.2f} s; scikit-learn's counts times the matrix "
        f"{counting:.2f} s ({counting / ordinary:.1f}×, {judged(counting >= 2 * ordinary, '2×')})"
    )


def sentence_pairs(peers):
    """The vectors see the sentences, and none of the ratings."""
    pairs = pd.read_csv(data.FOLDER / "stsb-en-test.csv", header=None)
    first, second = pairs[0].tolist(), pairs[1].tolist()
    corpus = firth.read([{"text": text} for text in first + second], text_column="text")
    scores = {
        name: spearmanr((unit(encode(first)) * unit(encode(second))).sum(1), pairs[2]).statistic
        for name, encode in {"Firth": firth.train(corpus, "distilled").embed, **peers}.items()
    }
    return f"STS benchmark, Spearman: {listed(scores)}"


def long_documents(peers):
    """The share of the teacher's ten nearest passages that each finds, among 400 passages of up to
    200 tokens. The teacher's sample is a tenth of the text."""
    corpus = firth.read(data.FOLDER / "novels", documents="file")
    vectors = firth.train(corpus, "distilled", sample=100_000)
    every = documents.Texts(Subject(vectors._core, corpus=corpus._encoded), Run())
    passages = [every.text(n) for n in range(0, len(every), len(every) // 400)][:400]

    def neighbors(rows):
        cosines = unit(rows) @ unit(rows).T
        np.fill_diagonal(cosines, -1)
        return cosines >= np.sort(cosines, axis=1)[:, [-TOP]]

    wanted = neighbors(taught(passages))
    encoders = {"Firth": vectors.embed, "model2vec": peers["model2vec"]}
    shares = {name: neighbors(encode(passages))[wanted].mean() for name, encode in encoders.items()}
    return (
        f"novels, share of the teacher's {TOP} nearest: {listed(shares)}; held-out match "
        f"{vectors.training.facts['match']:.2f}"
    )


def first_search(folder):
    """On a new portal, with the teacher already downloaded."""
    folder.mkdir()
    with Portal(folder).running(print_log=False) as portal:
        me = Visitor(portal)

        def awaited(url, pattern):
            def found():
                time.sleep(0.5)
                return re.search(pattern, me.get(url).text)

            wait_for(found)
            return found()[0]

        began, files = time.perf_counter(), {"files": (TRAIN.name, TRAIN.read_bytes())}
        corpus = me.submit(f"{me.base}/corpora/new/", files, lowercase="on", text_column="text")
        awaited(corpus, "Train vectors")
        vectors = awaited(
            me.submit(f"{corpus}train/", method="distilled"), r"/vector-sets/[\w-]{36}/"
        )
        awaited(f"{me.base}{vectors}search/?query=someone+took+my+card", "best matches")
        seconds = time.perf_counter() - began
    return f"from upload to the first search: {seconds:.0f} s ({judged(seconds <= 45, '45 s')})"


def lines(folder):
    corpus = firth.read(TRAIN, text_column="text")
    vectors, seconds = timed(firth.train, corpus, "distilled")
    match = vectors.training.facts["match"]
    yield f"Banking77: trained in {seconds:.0f} s of processor time, held-out match {match:.2f}"
    peers = {"the teacher": taught, "model2vec": model2vec()}
    yield precision(vectors, corpus._encoded, peers)
    yield speed(vectors, corpus, peers["model2vec"])
    yield sentence_pairs(peers)
    yield long_documents(peers)
    yield first_search(folder)


def run(folder):
    return "\n".join(f"distilled, {line}" for line in lines(folder))


def read_train_and_search(path):
    """The teacher's work is bounded, so a small sample shows how the rest grows."""
    corpus, reading = timed(firth.read, Path(path), text_column="text")
    vectors, training = timed(firth.train, corpus, "distilled", sample=10_000)
    _, searching = timed(firth.ask, "search", vectors, query="someone took my card")
    return {"reading": reading, "training": training, "search": searching, "MB": peak_megabytes()}


def at_scale(folder):
    folder.mkdir()
    report = []
    for count in (100_000, 1_000_000):
        pd.DataFrame({"text": short_texts(count)}).to_csv(path := folder / "t.csv", index=False)
        command = [sys.executable, "-m", "tests.benchmarks.distilled", path]
        found = json.loads(subprocess.check_output(command, cwd=data.ROOT))
        megabytes = found.pop("MB")
        report.append(
            f"distilled, {count:,} documents: "
            + ", ".join(f"{step} {seconds:.1f} s" for step, seconds in found.items())
            + f", {megabytes:,.0f} MB ({judged(megabytes <= 4096, '4 GB')})"
        )
    return "\n".join(report)


if __name__ == "__main__":
    print(json.dumps(read_train_and_search(sys.argv[1])))
