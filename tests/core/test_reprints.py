"""Copies that were planted among real and made-up documents, and documents that only look alike."""

import random

import numpy as np
import pytest

import firth
from embeddings.core.questions.subject import Subject
from embeddings.core.text import copies
from tests import data, skipping
from tests.asking import ask
from tests.files import csv_of
from tests.training import train

MISREADINGS = {"m": "rn", "h": "b", "e": "c", "l": "1", "i": "l", "n": "u", "o": "0", "t": "f"}


def scanned(text, rate, rng):
    """A share of the words is misread, split, or joined to the next."""

    def misread(word):
        at = rng.randrange(len(word))
        wrong = word[:at] + MISREADINGS.get(word[at], f"{word[at]} ") + word[at + 1 :] + " "
        return wrong if rng.random() < 0.9 else word

    return "".join(misread(word) if rng.random() < rate else f"{word} " for word in text.split())


@pytest.fixture(scope="module")
def stories(news_file, read):
    """The news stories, without those that the sample itself repeats."""
    lines = [line for line in news_file.read_text().splitlines() if line.strip()]
    originals = table(read, lines).originals
    return [line for n, line in enumerate(lines) if np.sum(originals == n) == 1][:100]


def table(read, texts, **options):
    rows = [{"text": text, "row": n} for n, text in enumerate(texts)]
    return read(("t.csv", csv_of(rows)), text_column="text", header="yes", **options)


def words_of(story, start, stop):
    return " ".join(story.split()[start:stop])


CHANGES = {
    "misread": lambda story, other, rng: scanned(story, 0.08, rng),
    "headline": lambda story, other, rng: f"{words_of(other, 9, 17)} {words_of(story, 6, None)}",
    "cut short": lambda story, other, rng: words_of(story, 0, int(0.85 * len(story.split()))),
}


@pytest.mark.parametrize("change", CHANGES)
def test_planted_reprints_are_found_and_nothing_else(read, stories, change):
    rng = random.Random(0)
    sources = [n % 40 for n in range(120)]
    reprints = [CHANGES[change](stories[n], rng.choice(stories), rng) for n in sources]
    originals = table(read, stories + reprints).originals
    truth = np.array([*range(len(stories)), *sources])
    assert (truth[originals] == truth).all()
    assert np.mean(originals[len(stories) :] == sources) > 0.95


def test_retweets_are_one_family_even_without_the_tweet(read, stories):
    tweets = [words_of(story, 0, 18) for story in stories[:20]]
    texts = [f"RT @user{n}: {tweets[n % 20]} https://t.co/{n}" for n in range(1200)]
    assert table(read, texts).originals.tolist() == [n % 20 for n in range(1200)]


@pytest.mark.parametrize(
    "form",
    [
        "{a} thank you for your order number {b} which will be sent to {c} within days. {rest}",
        "{own} {rest}",
        "{rest} {own}",
    ],
)
def test_form_letters_are_not_one_family(read, stories, form):
    rest, rng = words_of(stories[0], 0, 60), random.Random(0)
    texts = [
        form.format(a=f"dear{n}", b=n, c=own.split()[0], own=own, rest=rest)
        for n, own in enumerate(words_of(story, 5, rng.randint(12, 16)) for story in stories[1:])
    ]
    assert copies.among(table(read, [*texts, texts[7]])).tolist() == [len(texts)]


def test_documents_that_drift_a_word_at_a_time_do_not_chain(read, stories):
    words = " ".join(stories[:10]).split()
    originals = table(read, [" ".join(words[n : n + 80]) for n in range(0, 900, 5)]).originals
    assert np.bincount(originals).max() <= 6


def test_short_and_made_up_texts_are_not_copies(read):
    asked = "I would like to know why I was charged a fee for my {} last week"
    texts = [*["Thank you very much"] * 3, *map(asked.format, ["transfer", "withdrawal", "card"])]
    assert not len(copies.among(table(read, texts)))
    assert not len(copies.among(read(data.topic_text(), documents="line")))


def test_the_receipt_names_them_and_the_option_drops_them(read, stories):
    again = scanned(stories[1], 0.05, random.Random(0))
    files = [
        "\n".join([*stories[:3], "Yours truly"]),
        "\n".join(["Yours truly", again, stories[3]]),
    ]
    corpus = read(*files, documents="line")
    assert [(row["name"], row["original_name"]) for row in copies.rows(corpus)] == [
        ("file1.txt, document 2", "file0.txt, document 2")
    ]
    assert "It has 1 copy of earlier documents" in copies.noted(corpus, corpus.files)[1].notes[-1]
    dropped = read(*files, documents="line", drop_duplicates=True)
    assert dropped.checksum == read(files[0], stories[3], documents="line").checksum
    assert "Left out 2 duplicate documents." in dropped.files[1].notes


def test_a_file_joins_another_only_if_it_is_mostly_a_copy(read, stories):
    first, second = stories[:6], [*stories[6:12], stories[0]]
    reprint = [scanned(story, 0.05, random.Random(0)) for story in [stories[20], *first]]
    corpus = read(*map("\n".join, [first, second, reprint]), documents="line")
    assert copies.joined(corpus, corpus.metadata.files).tolist() == [0] * 6 + [1] * 7 + [0] * 7


def test_planted_copies_raise_no_false_alarms(read, stories, monkeypatch):
    """The sides are drawn by lot, so every discovery is false."""
    rng, words = random.Random(0), " ".join(stories).split()
    texts = [" ".join(words[at : at + 40]) for at in range(0, len(words) - 40, 40)]
    rows = [{"text": text, "side": rng.choice("AB")} for text in texts]
    planted = [row | {"text": scanned(row["text"], 0.03, rng)} for row in rows[:4] * 30]
    corpus = read(("t.csv", csv_of(rows + planted)))
    subject = Subject(train(corpus, "ppmi-svd", dim=20)[0], corpus=corpus)
    assert ask(subject, "changes", by="side")["discoveries"] == 0
    joined = ask(subject, "groups", word="the", by="side")["units"]
    assert joined <= len(rows)
    monkeypatch.setattr(copies, "joined", lambda corpus, units: units)
    assert ask(subject, "changes", by="side")["discoveries"] > 0


@pytest.mark.accept
def test_real_corpora_with_similar_documents():
    if not (data.FOLDER / "banking77_train.csv").exists():
        skipping.skip(skipping.DATA, "banking77_train.csv is not in FIRTH_TEST_DATA")
    tickets = firth.read(data.FOLDER / "banking77_train.csv")
    assert len(tickets.reprints) < 0.006 * len(tickets)
    addresses = firth.read(data.FOLDER / "state-of-the-union.zip")._encoded
    assert len(set(copies.joined(addresses, addresses.metadata.files))) == 237
