import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from scipy import stats

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.questions import benchmarks
from embeddings.core.questions.subject import Subject
from embeddings.core.statistics import scoring
from embeddings.core.vectors import Vectors
from tests import files
from tests.asking import ask
from tests.benchmarks.contestants import scores
from tests.training import train


def test_scores_equal_gensims(news, layout, monkeypatch):
    monkeypatch.setattr(scoring, "LEAST_COVERAGE", 0)
    vectors, _ = train(news, "ppmi-svd")
    laid_out = Vectors(vectors.words, layout(vectors.rows), normalizer=vectors.normalizer)
    rows = ask(laid_out, "evaluate")["scores"]
    expected = scores(vectors.words, vectors.rows)
    assert [row["score"] for row in rows] == pytest.approx(expected, abs=5e-4)
    assert [row["total"] for row in rows] == [353, 999, 19_544]
    assert "cucumber" in rows[0]["absent"]


@pytest.fixture(scope="module")
def cased():
    """Vectors in which analogies often hold, with some words in two spellings."""
    rng, rows = np.random.default_rng(0), {}
    questions = benchmarks.built_in()[2].items
    offsets = {category: rng.normal(size=16) for category, *_ in questions}
    for category, a, b, _, _ in questions:
        rows.setdefault(a, rng.normal(size=16))
        rows.setdefault(b, rows[a] + offsets[category] + rng.normal(0, 0.6, 16))
    rows |= {word.swapcase(): rows[word] + rng.normal(0, 0.3, 16) for word in list(rows)[::3]}
    words = rng.permutation(list(rows)).tolist()
    return Vectors(words, np.float32([rows[word] for word in words]))


def test_categories_equal_gensims_on_cased_words_in_any_blocks(cased, monkeypatch):
    monkeypatch.setattr(scoring, "_TABLE_CANDIDATES", 400)
    monkeypatch.setattr(scoring, "_TABLE_WORDS", 200)
    peer = KeyedVectors(16)
    peer.add_vectors(cased.words, cased.rows)
    score, sections = peer.evaluate_word_analogies(datapath("questions-words.txt"), 1000)
    ours = ask(cased, "evaluate", candidates=1000)["scores"][2]
    assert 0.1 < score == pytest.approx(ours["score"], abs=5e-4)
    for row, section in zip(ours["categories"], sections, strict=False):
        right, wrong = len(section["correct"]), len(section["incorrect"])
        assert (row["category"], row["covered"]) == (section["section"], right + wrong)
        assert row["accuracy"] == pytest.approx(right / (right + wrong), abs=2e-3)


def test_baselines_agree_with_single_questions():
    rng, words = np.random.default_rng(0), [f"w{n}" for n in range(8)]
    vectors = Vectors(words, rng.normal(size=(8, 4)).astype(np.float32))
    items = [["", *rng.permutation(words)[:4].tolist()] for _ in range(100)]
    items += [["", a, b, c, c] for _, a, b, c, _ in items]
    subject = Subject(vectors, benchmark=benchmarks.Benchmark("own", benchmarks.ANALOGIES, items))
    (row,) = ask(subject, "evaluate")["scores"]
    for rule in ("allowed", "only_c", "ignore_a", "opposite"):
        hits = [
            each["answer"] == d
            for _, a, b, c, d in items
            for each in ask(vectors, "analogies", a=a, b=b, c=c)["rules"]
            if each["rule"] == rule
        ]
        assert 0 < row[rule] == pytest.approx(np.mean(hits))


def test_the_interval_is_scipys_bootstrap():
    rng = np.random.default_rng(1)
    x = rng.integers(10, size=150).astype(float)
    y = x + rng.normal(0, 4, 150)
    row = correlate(x, y, 150)
    peer = stats.bootstrap(
        (x, y),
        lambda a, b: stats.spearmanr(a, b).statistic,
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=0,
    )
    assert row["score"] == pytest.approx(stats.spearmanr(x, y).statistic)
    assert (row["low"], row["high"]) == pytest.approx(peer.confidence_interval, abs=0.02)


def test_too_little_coverage_or_no_variation_gives_no_score(topics):
    vectors, _ = train(topics, "ppmi")
    assert [row["score"] for row in ask(vectors, "evaluate")["scores"]] == [None] * 3
    assert correlate(range(50), range(50), 501)["score"] is None
    assert correlate(range(50), [1] * 50, 50)["score"] is None


@pytest.fixture
def read_benchmark(tmp_path):
    def read(content, name="own.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return benchmarks.read(Source(name, tmp_path / name), name)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "café tea 7.5\ncat dog 3\nsun moon 1\n",
        "# Rated by us\nWord 1\tWord 2\tHuman (mean)\r\n"
        "café\ttea\t7.5\r\n\r\ncat\tdog\t3\r\nsun\tmoon\t1",
        "sep=;\nA;B;Wert\ncafé;tea;7,5\ncat;dog;3\nsun;moon;1\n;;\n".encode("cp1252"),
        ',a,b,score\n0,café,tea,7.5\n1,"cat","dog",3\n2,sun,moon,1\n'.encode("utf-16"),
        "word1\tword2\tPOS\tSimLex999\tconc\n"
        "café\ttea\tN\t7.5\t1.1\ncat\tdog\tN\t3\t2.2\nsun\tmoon\tN\t1\t3.3\n",
        "7.5, cafe\u0301, tea\n3, cat, dog\n1, sun, moon\n",
        files.xlsx(
            one=[["a", "b", "rating"], ["café", "tea", 7.5], ["cat", "dog", 3], ["sun", "moon", 1]]
        ),
    ],
    ids=range(7),
)
def test_pair_files(read_benchmark, content):
    read = read_benchmark(content)
    assert read.kind == benchmarks.WORD_PAIRS
    assert read.items == [["café", "tea", 7.5], ["cat", "dog", 3], ["sun", "moon", 1]]


@pytest.mark.parametrize(
    "content",
    [
        ": kin\nhe she his her\nboy girl son daughter\n",
        "category,a,b,c,d\nkin,he,she,his,her\nkin,boy,girl,son,daughter",
        "D,C,B,A,group\nher,his,she,he,kin\ndaughter,son,girl,boy,kin",
    ],
)
def test_analogy_files(read_benchmark, content):
    expected = [["kin", "he", "she", "his", "her"], ["kin", "boy", "girl", "son", "daughter"]]
    assert read_benchmark(content).items == expected


def test_unfit_rows_are_reported_and_unfit_files_refused(read_benchmark):
    read = read_benchmark("a,b,1\nc,d,NaN\ne,f,2\ng,h,3\ni,4\nj,k,5\n")
    assert len(read.items) == 4
    assert read.notes == ["Left out 2 rows that did not fit the others (the first is row 2)."]
    assert "Row 1 has no rating" in read_benchmark("a,b,n/a\nc,d,1\ne,f,２．５\n").notes[0]
    for content in ["", "Just a line of ordinary prose.\n", "a,b\nc,d\n", b"\x89PNG", "# only\n"]:
        with pytest.raises(InputError, match=r"own\.csv"):
            read_benchmark(content)
    with pytest.raises(InputError, match="The first sheet of"):
        read_benchmark(files.xlsx(About=[["Our ratings"]], Pairs=[["a", "b", 1]]))
    sentences = read_benchmark("".join(f"A man walks.,He has {n} dogs.,{n}\n" for n in range(5)))
    assert (sentences.kind, len(sentences.items)) == (benchmarks.SENTENCE_PAIRS, 5)


def test_the_sts_benchmark_is_read_whole(read_benchmark, shared):
    sentences = read_benchmark(shared("stsb-en-test.csv").read_bytes())
    assert (sentences.kind, len(sentences.items)) == (benchmarks.SENTENCE_PAIRS, 1379)


def correlate(ratings, cosines, total, raters=1):
    pairs = [
        scoring.ScoredPair(a=f"a{n}", b="b", rating=rating, cosine=cosine)
        for n, (rating, cosine) in enumerate(zip(ratings, cosines, strict=True))
    ]
    return scoring.correlate(pairs * raters, total * raters).model_dump()


def test_a_row_for_each_rater_does_not_make_more_pairs():
    x, noise = np.random.default_rng(0).normal(size=(2, 40))
    once, repeated = (correlate(x, x + noise, 40, raters) for raters in (1, 10))
    assert repeated["low"] == pytest.approx(once["low"], abs=0.04)
    assert correlate(x[:4], noise[:4], 4, raters=10)["score"] is None
