"""One timed piece of work each. Every one runs in a process of its own, for a true peak memory.

A trainer is given a file of tokens, 1,000 to a line, or the corpus encoded from it. Our time is
the whole of training, loss tally and set-up included, with kernels already compiled.
"""

import hashlib
import importlib.util
import json
import os
import resource
import sys
import time
from pathlib import Path

import numpy as np

THREADS = 2
WORD2VEC = {"dim": 100, "window": 5, "negatives": 5, "subsample": 1e-3, "subsample_rule": "gensim"}
# With these, numba compiles for a processor that has AVX2 and no AVX-512.
AVX2_ALONE = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi2"}


def ours(corpus, method, after=None, **given):
    """`after` is a corpus to train on first, off the clock, as a worker does its earlier jobs."""
    from embeddings.core.methods import METHODS
    from embeddings.core.run import Run
    from embeddings.core.text.corpus import Corpus

    if after:
        ours(after, method, **given)
    encoded, stages = Corpus(Path(corpus)), {}

    def listen(run):
        stages.setdefault(run.stage, [time.perf_counter(), 0])[1] = time.perf_counter()

    params = METHODS[method].resolve(encoded, {"threads": THREADS, "min_count": 5, **given})
    began = time.perf_counter()
    vectors = METHODS[method].train(encoded, params, Run(listen, params.threads))
    seconds = {"seconds": time.perf_counter() - began}
    return (
        seconds | {stage: end - start for stage, (start, end) in stages.items()},
        vectors.words,
        vectors.rows,
    )


def elmo(corpus):
    from embeddings.core.text.corpus import Corpus
    from tests.training import train

    began = time.perf_counter()
    _, run = train(Corpus(Path(corpus)), "elmo")
    return ({"seconds": time.perf_counter() - began, **run.facts},)


def our_reading(text, out, **options):
    from embeddings.core.archives.unpacking import Source
    from embeddings.core.run import Run
    from embeddings.core.text.encoder import encode
    from embeddings.core.text.options import TextOptions

    Path(out).mkdir(exist_ok=True)
    began = time.perf_counter()
    encode([Source("text", Path(text))], TextOptions.parse(options), Path(out), Run())
    return ({"seconds": time.perf_counter() - began},)


def gensim_reading(text):
    from gensim.models import Word2Vec
    from gensim.utils import simple_preprocess

    began = time.perf_counter()
    with open(text, encoding="utf-8") as lines:
        Word2Vec(min_count=5).build_vocab(map(simple_preprocess, lines))
    return ({"seconds": time.perf_counter() - began},)


def gensim(lines, method, epochs, rate):
    from gensim.models import FastText, Word2Vec

    model = (FastText if method == "fasttext" else Word2Vec)(
        sg=int(method != "cbow"),
        vector_size=WORD2VEC["dim"],
        window=WORD2VEC["window"],
        negative=WORD2VEC["negatives"],
        sample=WORD2VEC["subsample"],
        alpha=rate,
        min_count=5,
        workers=THREADS,
    )
    model.build_vocab(corpus_file=lines)
    began = time.perf_counter()
    model.train(corpus_file=lines, total_words=model.corpus_total_words, epochs=epochs)
    return {"seconds": time.perf_counter() - began}, model.wv.index_to_key, model.wv.vectors


def fasttext_package(lines, epochs, rate):
    import fasttext

    began = time.perf_counter()
    model = fasttext.train_unsupervised(
        lines,
        "skipgram",
        dim=WORD2VEC["dim"],
        ws=WORD2VEC["window"],
        neg=WORD2VEC["negatives"],
        t=WORD2VEC["subsample"],
        lr=rate,
        epoch=epochs,
        minCount=5,
        thread=THREADS,
        verbose=0,
    )
    seconds = time.perf_counter() - began
    return {"seconds": seconds}, model.words, np.array([model[word] for word in model.words])


def scipy_ppmi_svd(corpus):
    from scipy import sparse
    from scipy.sparse.linalg import svds

    from embeddings.core.text.corpus import Corpus

    encoded = Corpus(Path(corpus))
    size = encoded.vocabulary_size(5)
    began = time.perf_counter()
    known = encoded.ids < size
    line = np.repeat(np.arange(encoded.documents, dtype=np.int32), np.diff(encoded.boundaries))[
        known
    ]
    ids, counts = encoded.ids[known], sparse.csr_array((size, size), dtype=np.float32)
    for offset in range(1, 6):
        same = line[offset:] == line[:-offset]
        pairs = ids[:-offset][same], ids[offset:][same]
        counts += sparse.coo_array((np.ones(same.sum(), np.float32), pairs), (size, size)).tocsr()
    counts = (counts + counts.T).tocoo()
    totals = counts.sum(axis=1).astype(float)
    contexts = totals**0.75 / (totals**0.75).sum()
    pmi = np.log(counts.data / totals[counts.row] / contexts[counts.col])
    counts.data = np.maximum(pmi, 0).astype(np.float32)
    counts.eliminate_zeros()
    left, values, _ = svds(counts.tocsr(), 100, rng=0)
    return {"seconds": time.perf_counter() - began}, encoded.words[:size], left * np.sqrt(values)


def glove_baseline(corpus, script):
    from embeddings.core.methods.counting import cooccurrence
    from embeddings.core.methods.counting.params import Counted
    from embeddings.core.run import Run
    from embeddings.core.text.corpus import Corpus

    spec = importlib.util.spec_from_file_location("glove_baseline", script)
    baseline = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(baseline)
    counts = cooccurrence.count(
        Corpus(Path(corpus)), Counted(window=10, window_shape="harmonic"), Run()
    )
    times = [baseline.seconds_per_iteration(counts, threads=THREADS) for _ in range(3)]
    return ({"seconds": float(np.median(times))},)


def scores(words, rows):
    """WordSim-353, SimLex-999 and the Google analogies, all judged by gensim."""
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    vectors = KeyedVectors(rows.shape[1])
    vectors.add_vectors(words, rows)
    pairs = [
        vectors.evaluate_word_pairs(datapath(f))[1][0] for f in ("wordsim353.tsv", "simlex999.txt")
    ]
    analogies = vectors.evaluate_word_analogies(
        datapath("questions-words.txt"), restrict_vocab=30_000
    )
    return [float(score) for score in (*pairs, analogies[0])]


def peak_megabytes():
    # On Linux, getrusage would include the parent's peak from before the exec.
    if os.path.exists("/proc/self/status"):
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


if __name__ == "__main__":
    name, arguments = sys.argv[1], json.loads(sys.argv[2])
    scored = arguments.pop("scored", True)
    result, *vectors = globals()[name](**arguments)
    result["megabytes"] = peak_megabytes()
    if vectors and isinstance(vectors[1], np.ndarray):
        result["sha256"] = hashlib.sha256(vectors[1].tobytes()).hexdigest()
    if vectors and scored:
        result["scores"] = scores(*vectors)
    print(json.dumps(result))
