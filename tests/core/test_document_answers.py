"""What the analyses of documents and senses say, mark and draw."""

from datetime import date

import numpy as np
import pytest

from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.view import View
from embeddings.blocks import Empty, Figure, Note, Passages, charts, plain
from embeddings.blocks.kinds import leaves
from embeddings.core.questions.subject import Subject
from embeddings.core.text import passages
from embeddings.core.vectors import Vectors
from embeddings.reports import drawing, snapshots
from tests import files
from tests.asking import answered, ask, verdict

WORDS = ["peace", "calm", "war", "battle", "treaty", "bread", "salt"]
ABSENT = {"typed": "zebra", "reason": "unknown", "suggestions": []}
TEXTS = [
    "calm calm",
    "battle battle",
    "peace war",
    "Bread and salt. Mr. Lee signed the treaty. Calm came. Salt again.",
]


@pytest.fixture(scope="module")
def small(read):
    """Peace is near calm, and war is near battle. The other words are near nothing."""
    rows = np.eye(7, dtype=np.float32)
    rows[1] += 2 * rows[0]
    rows[3] += 2 * rows[2]
    return Subject(Vectors(WORDS, rows), corpus=read("\n".join(TEXTS), documents="line"))


def shown(kind, subject, name, **params):
    return [b for b in leaves(answered(subject, name, **params)[1]) if isinstance(b, kind)]


def said(name, **values):
    analysis = ANALYSES[name]
    view = View(Subject(Vectors(WORDS, np.eye(7, dtype=np.float32))))
    params = analysis.params.parse(values.pop("params", {}))
    return plain(next(leaves(analysis.blocks(analysis.result.of(**values), params, view))).text)


def test_search_shows_one_list_and_marks_the_sentence_that_its_ranking_chose(small):
    (by_words,) = shown(Passages, small, "search", query="treaty", ranking="bm25")
    assert [hit.parts for hit in by_words.passages] == [
        ("Bread and salt. ", "Mr. Lee signed the treaty.", " Calm came. Salt again.")
    ]
    (by_meaning,) = shown(Passages, small, "search", query="peace", ranking="meaning")
    marked = {hit.text: hit.match for hit in by_meaning.passages}
    assert marked[TEXTS[0]] == ""
    found = ask(small, "search", query="calm")["rankings"]
    assert {h["match"] for r in found for h in r["results"] if h["text"] == TEXTS[3]} == {
        "Calm came."
    }


def test_search_says_how_it_ranked(small):
    assert verdict(small, "search", query="treaty", ranking="bm25") == (
        "The best match among 4 documents, by words (BM25)."
    )
    assert verdict(small, "search", query="calm", top=2) == (
        "The 2 best matches among 4 documents, by meaning and words."
    )
    assert verdict(small, "search", query="zebra") == "Neither meaning nor words found a document."
    assert "No document has a word" in verdict(small, "search", query="zebra", ranking="bm25")


@pytest.mark.parametrize(
    ("query", "first", "never"),
    [
        ("peace - war", "calm calm", "battle battle"),
        ("war − peace", "battle battle", "calm calm"),
        ("2*peace -war", "calm calm", "battle battle"),
    ],
)
def test_a_sum_is_ranked_by_meaning_alone(small, query, first, never):
    (ranking,) = ask(small, "search", query=query)["rankings"]
    found = [hit["text"] for hit in ranking["results"]]
    assert (ranking["encoder"], found[0]) == ("Meaning", first)
    assert never not in found
    assert f"for the sum {query}" in verdict(small, "search", query=query)


def test_search_says_when_it_cannot_subtract(small):
    def cautions(query):
        notes = shown(Note, small, "search", query=query)
        return " ".join(plain(note.text) for note in notes if note.tone == "caution")

    for query in ("calm peace - war", "peace - war!"):
        assert "nothing was added or subtracted" in cautions(query)
    assert not cautions("peace-war")
    assert not cautions("peace - war")
    assert "zebra has no vector" in cautions("peace - zebra")
    assert shown(Empty, small, "search", query="peace - zebra")


def test_sentences_end_where_a_reader_would_end_them():
    parts = ["He met J. Smith, e.g. at 3.5 km. ", "“Why?” ", "好。", "「是！」", "不"]
    assert passages.sentences_of("".join(parts)) == parts


@pytest.fixture(scope="module")
def speeches(read, small):
    parties = ["A", "B", "C", "D", "E", *["Tory"] * 10, *["Whig"] * 15]
    rows = [
        f"{WORDS[n % 7]} {WORDS[n % 5]} {WORDS[n % 3]},{party},"
        f"{n * 1.5 if n else ''},{1900 + 3 * n}-05-01\n"
        for n, party in enumerate(parties)
    ]
    table = ("t.csv", "text,party,price,date\n" + "".join(rows))
    return Subject(small.vectors, corpus=read(table, text_column="text"))


def map_by(subject, label):
    return shown(Figure, subject, "documents", label=label, method="pca")[0].plot


def test_the_largest_groups_get_the_first_colours(speeches):
    colours = {t["name"]: t["marker"]["color"] for t in map_by(speeches, "party")["data"]}
    assert (colours["Whig"], colours["Tory"]) == ("var(--series-1)", "var(--series-2)")
    assert charts.ranks_by_size([5, 1, 9, 5]) == [1, 3, 0, 2]


def test_a_number_colours_the_map_on_a_scale(speeches):
    blank, priced = map_by(speeches, "price")["data"]
    assert (blank["name"], len(blank["x"])) == ("No value", 1)
    assert priced["marker"]["color"] == [n * 1.5 for n in range(1, 30)]


def test_a_date_colours_the_map_and_a_report_draws_its_scale(speeches):
    plot = map_by(speeches, "date")
    ((marker),) = (trace["marker"] for trace in plot["data"])
    days = [(date(1900 + 3 * n, 5, 1) - date(1970, 1, 1)).days for n in range(30)]
    assert marker["color"] == days
    assert marker["colorbar"]["ticktext"] == ["1920", "1940", "1960", "1980"]
    assert ">1960<" in drawing.draw(snapshots.Figure(name="f", title="", **plot), "svg").decode()
    within_a_year = charts.on_scale([0, 8], "date", are_days=True)["colorbar"]
    assert within_a_year["ticktext"][1] == "1970-01-03"


def test_the_map_says_what_it_found(speeches):
    params = {"label": "price", "method": "pca"}
    assert (
        verdict(speeches, "documents", clusters=1, **params)
        == "There is one theme among 30 documents."
    )
    found = ask(speeches, "documents", clusters=3, label="party", method="pca")
    sentence = verdict(speeches, "documents", clusters=3, label="party", method="pca")
    largest = max(found["clusters"], key=lambda theme: theme["size"])
    assert f"the largest is “{largest['name']}”, with {largest['size'] / 30:.0%}" in sentence
    assert f"{found['purity']['share']:.0%} of the documents that shape the map" in sentence
    assert "as their nearest document; chance" in sentence
    assert f"chance would give {found['purity']['chance']:.0%}" in sentence


@pytest.mark.parametrize(
    ("frozen", "tfidf", "random", "expected"),
    [
        (0.5, 0.5, 0.5, "does not show that the text predicts “topic”"),
        (0.7, 0.7, 0.68, "They do not clearly beat random vectors"),
        (0.7, 0.9, 0.5, "TF-IDF, which needs no vectors, beats them with 90%"),
        (
            0.9,
            0.9,
            0.5,
            "for 90% of the held-out documents, where always guessing the commonest value gives "
            "50%. They clearly",
        ),
    ],
)
def test_the_classifiers_verdict(frozen, tfidf, random, expected):
    scores = [
        {"features": name, "accuracy": a, "low": a - 0.05, "high": a + 0.05, "macro_f1": a}
        for name, a in {"frozen": frozen, "tfidf": tfidf, "random": random}.items()
    ]
    counts = dict.fromkeys(["trained_on", "held_out", "held_out_units", "rounds"], 1)
    rest = {"unit": "row", "left_out": {}, "known_share": 1, "saw_the_text": False}
    assert expected in said(
        "downstream",
        label="topic",
        labels=[],
        scores=scores,
        majority=0.5,
        absent=[],
        absent_count=0,
        **counts,
        **rest,
    )


def test_the_verdicts_on_sentences(small):
    assert "SIF, the two sentences have a cosine of 1.000" in verdict(
        small, "sentences", first="war", second="war"
    )
    assert "no known word" in verdict(small, "sentences", first="war", second="zebra")

    def of_file(*scores):
        rows = [
            {"encoder": name, "score": score, "low": None, "high": None, "covered": 0, "total": 0}
            for name, score in zip("AB", scores, strict=True)
        ]
        return said("sentences", scores=rows)

    assert of_file(0.6, 0.2) == "A agrees best with people's ratings (Spearman 0.600)."
    assert "gives no score" in of_file(None, None)


def test_the_verdicts_on_synonyms_atoms_and_a_source(small):
    none = {"runs": 0, "min_count": 1, "unseen": []}
    alone = {"word": "a", "count": 1, "rank": 1, "unseen": False, "candidates": [], "usable": True}
    assert said("synonyms", words=[alone], **none) == "None of these words has a candidate."
    assert said("synonyms", words=[], **none).startswith("Too few words occur that often")
    assert said("synonyms", words=[], missing=[ABSENT], **none).startswith("zebra has no vector")
    assert verdict(small, "synonyms", words="salt, war", top=1) == (
        "Found 2 candidates for 2 words. The closest pair is “war” and “battle”."
    )
    assert (
        verdict(small, "source", position=0) == f"The whole text has {small.corpus.tokens} tokens."
    )
    query = {"word": "bank", "count": 1, "rank": 1, "unseen": False}
    atoms = [
        {"atom": n, "weight": 1 / n, "words": [word]} for n, word in [(1, "loan"), (2, "river")]
    ]
    assert said("senses", words=9, atoms=2, query=query, senses=atoms, explained=0.4) == (
        "The strongest atom of “bank” is near “loan”. The atoms below hold 40% of its vector."
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"documents": "line", "drop_duplicates": True},
        {"documents": "paragraph"},
        {"phrases": True},
    ],
)
def test_a_citation_of_a_pdf_gives_the_page(read, small, options):
    pages = [
        [],
        ["alpha beta", *["new york and"] * 30, "a bro-"],
        ["ken gamma hos-", "pital"],
        [],
        ["delta", "alpha beta"],
        ["omega"],
    ]
    book = files.pdf(["An eBook"], ["*** START OF THE PROJECT GUTENBERG EBOOK ***"], ["zeta"])
    named = [("a.txt", "before"), ("b.pdf", files.pdf(*pages)), ("c.pdf", book)]
    corpus = read(*named, ("d.txt", "after"), **options)

    def page(word):
        position = int(passages.occurrences(corpus, corpus.index[word])[0])
        found = ask(Subject(small.vectors, corpus=corpus), "source", position=position)
        return found["citation"].partition(", p. ")[2]

    expected = {"before": "", "alpha": "2", "broken": "3", "gamma": "3", "hospital": "3"}
    expected |= {"delta": "5", "omega": "6", "zeta": "3", "after": ""}
    assert {word: page(word) for word in expected} == expected
