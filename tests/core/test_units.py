"""Scores, intervals and resamples count a file once, however many paragraphs it has."""

import re

import numpy as np
import pytest
from scipy.stats import binomtest

from embeddings.blocks.html import Html
from embeddings.core.errors import InputError
from embeddings.core.methods import resampling
from embeddings.core.questions.subject import Subject
from embeddings.core.text import units
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.vectors import Vectors
from tests.asking import answered, ask, trained, verdict

pytestmark = pytest.mark.slow

COIN = ["heads", "tails"]


def book(number, lines=20, more=""):
    """Every line has words that only this book uses, as a novel has its characters' names."""
    names = np.random.default_rng(number).integers(8, size=(lines, 4))
    return [" ".join(f"name{number}x{n}" for n in line) + more for line in names]


def shelf(read, labels, more=lambda label: ""):
    books = [(f"b{n}.txt", "\n".join(book(n, more=more(each)))) for n, each in enumerate(labels)]
    sheet = "".join(f"b{n}.txt,{label}\n" for n, label in enumerate(labels))
    return read(*books, ("sheet.csv", "file,coin\n" + sheet), documents="line")


def files_with_a_sheet(read):
    return shelf(read, COIN * 3)


def rows_cut_into_lines(read):
    rows = ['"{}",{}\n'.format("\n".join(book(n)), COIN[n % 2]) for n in range(6)]
    return read(("t.csv", "text,coin\n" + "".join(rows)), documents="line", text_column="text")


def tables_of_one_value(read):
    tables = ["".join(f"{line},{COIN[n % 2]}\n" for line in book(n)) for n in range(6)]
    named = [(f"t{n}.csv", "text,coin\n" + table) for n, table in enumerate(tables)]
    return read(*named, text_column="text")


def a_sheet_joined_by_author(read):
    rows = [f"{line},author{n}\n" for n in range(6) for line in book(n)]
    corpus = read(("t.csv", "text,author\n" + "".join(rows)), text_column="text")
    coins = [{"author": f"author{n}", "coin": COIN[n % 2]} for n in range(6)]
    return Corpus(corpus.folder, Sheet("coins.csv", coins))


def a_row_for_each_paragraph(read):
    rows = [f"{line},book{n},{COIN[n % 2]}\n" for n in range(6) for line in book(n)]
    return read(("t.csv", "text,title,coin\n" + "".join(rows)), text_column="text")


def about(corpus):
    rows = np.random.default_rng(0).normal(size=(len(corpus.words), 64)).astype(np.float32)
    return Subject(Vectors(corpus.words, rows), corpus=corpus)


@pytest.mark.parametrize(
    "make",
    [
        files_with_a_sheet,
        rows_cut_into_lines,
        tables_of_one_value,
        a_sheet_joined_by_author,
        a_row_for_each_paragraph,
    ],
)
def test_a_label_is_known_to_be_given_for_the_whole_book(read, make):
    numbers = units.of_label(make(read), "coin").numbers
    assert numbers.tolist() == np.repeat(range(6), 20).tolist()


def test_shuffled_paragraphs_are_still_held_out_with_their_book(read):
    rows = [f"{line},book{n},{COIN[n % 2]}\n" for n in range(6) for line in book(n)]
    np.random.default_rng(0).shuffle(rows)
    corpus = read(("t.csv", "text,doc_id,coin\n" + "".join(rows)), text_column="text")
    found = ask(about(corpus), "downstream", label="coin")
    assert found["held_out_units"] == 6
    assert all(row["low"] < 0.5 for row in found["scores"])


def test_tickets_whose_category_decides_their_department_stay_single_rows(read):
    rows = [f"{line},kind{n % 6},{COIN[n % 2]}\n" for n, line in enumerate(book(0, 60))]
    corpus = read(("t.csv", "text,category,department\n" + "".join(rows)), text_column="text")
    assert units.of_label(corpus, "department").numbers.tolist() == list(range(60))


def test_a_coin_flip_cannot_be_learned(read):
    subject = about(files_with_a_sheet(read))
    found = ask(subject, "downstream", label="coin")
    assert (found["unit"], found["held_out_units"], found["rounds"]) == ("file", 6, 3)
    assert all(row["accuracy"] < 0.75 and row["low"] < 0.5 for row in found["scores"])
    assert "does not show that the text predicts" in verdict(subject, "downstream", label="coin")
    purity = ask(subject, "documents", label="coin", method="pca")["purity"]
    assert purity["chance"] == pytest.approx(2 / 5)
    assert purity["share"] < 0.75


def test_a_real_label_is_learned_and_its_interval_counts_files(read):
    corpus = shelf(read, COIN * 2, more=lambda label: f" {label}" * 4)
    found = ask(about(corpus), "downstream", label="coin")
    (tfidf,) = (row for row in found["scores"] if row["features"] == "tfidf")
    assert tfidf["accuracy"] == 1
    assert tfidf["low"] == pytest.approx(binomtest(4, 4).proportion_ci(0.95, "wilson").low, 1e-3)


def test_one_file_for_each_value_is_refused_unless_the_file_is_the_label(read):
    subject = about(shelf(read, COIN))
    with pytest.raises(InputError, match="two files or more"):
        ask(subject, "downstream", label="coin")
    assert ask(subject, "downstream", label="file")["scores"][0]["accuracy"] == 1


def test_why_leads_with_the_file_when_no_paragraph_stands_out(read):
    pets = [f"pet cat w{n} pet dog" for n in range(20)]
    corpus = read(*("\n".join(text) for text in (pets, book(1), book(2))), documents="line")
    subject = trained(corpus, "ppmi", window=1, min_count=1)
    found, blocks = answered(subject, "why", a="cat", b="dog")
    shares = [(source.unit, source.share) for source in found.sources]
    assert shares == [("file", pytest.approx(1)), ("document", pytest.approx(1 / 20))]
    assert re.findall(r"comes from a single (\w+)", Html().blocks(blocks)) == ["file"]


@pytest.mark.parametrize(
    ("make", "unit"), [(files_with_a_sheet, "files"), (rows_cut_into_lines, "rows")]
)
def test_a_resample_has_whole_books_and_keeps_their_documents(read, tmp_path, make, unit):
    corpus = make(read)
    sample = resampling.Resampled(corpus, 1, tmp_path)
    book_of = np.array([int(word[4]) for word in corpus.words])
    times = np.bincount(book_of[sample.ids], minlength=6) / 80
    assert (sample.unit, sample.documents) == (unit, 120)
    assert (times == times.round()).all()
    assert times.min() == 0


def test_files_are_not_drawn_when_one_holds_most_of_the_text(read, tmp_path):
    corpus = read(
        *("\n".join(book(n, size)) for n, size in enumerate([60, 5, 5])), documents="line"
    )
    assert resampling.Resampled(corpus, 1, tmp_path).unit == "documents"


def test_held_out_text_is_whole_files(read, tmp_path):
    corpus = read(*("\n".join(book(n, 3)) for n in range(50)), documents="line")
    rest = resampling.NineTenths(corpus, 0, tmp_path)
    held = np.concatenate([corpus.ids[start:stop] for start, stop in rest.held_out])
    assert len(held) == corpus.tokens // 10
    assert not rest.present[held].any()


def test_search_and_the_map_do_not_call_passages_documents(read):
    subject = about(read(*(" ".join(book(n, 100)) for n in range(2)), documents="file"))
    assert "among 4 passages of 2 documents" in verdict(subject, "search", query="name0x1")
    assert "among 4 passages" in verdict(subject, "documents", method="pca")


@pytest.mark.accept
def test_heads_and_tails_on_six_novels(read, shared):
    novels = sorted(shared("novels").glob("*/*"))
    sheet = "".join(f"{novel.name},{COIN[n % 2]}\n" for n, novel in enumerate(novels))
    corpus = read(*novels, ("sheet.csv", "file,coin\n" + sheet))
    found = ask(trained(corpus, "ppmi-svd"), "downstream", label="coin")
    assert all(row["low"] < 0.5 < row["high"] for row in found["scores"])
