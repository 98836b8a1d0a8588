"""Messy text gives the words that its author wrote, and the receipt says what was done."""

import html
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.text import passages
from tests.files import documents, pdf, table

NO_REPAIRS = {
    "strip_markup": False,
    "fix_mojibake": False,
    "join_hyphens": False,
    "drop_furniture": False,
    "language_rules": False,
    "web_addresses": "text",
}

seeded = settings(max_examples=40, deadline=None, derandomize=True)


def words(corpus):
    return " ".join(documents(corpus))


def receipt(corpus):
    return str(corpus.files[0])


def passage(corpus, word):
    found = passages.quote(corpus, int(passages.occurrences(corpus, corpus.index[word])[0]))
    return f"{found['before']}«{found['match']}»{found['after']}"


@pytest.mark.parametrize(
    ("cell", "expected", "note"),
    [
        ("<p>It didn&#39;t come.<br>Tea &amp; cups</p>", "it didn't come tea cups", "3 HTML tags"),
        ("It didn&amp;#39;t &lt;b&gt;come&lt;/b&gt;", "it didn't come", "2 HTML tags"),
        ("It didn #39;t say  quot;no quot;", "it didn't say no", "3 HTML entities"),
        ("<style>p {color: red}</style><p class=a>Hi<o:p></o:p> all", "hi all", "HTML tags"),
        ("<p>Use <code>&lt;div&gt;</code> here</p>", "use div here", "2 HTML entities"),
        (
            r"Closed.\nFerries\r\nstayed\n\nin \u0063af\u00e9s",
            "closed ferries stayed in cafés",
            "5",
        ),
        ("The cafÃ© didnâ€™t open", "the café didn't open", "garbled characters in 1 line"),
        ("It‚Äôs a caf√© now", "it's a café now", "garbled"),
        ("привет мир".encode().decode("cp1251"), "привет мир", "garbled"),
        ("See https://t.co/Ab3?x=1, www.a.org/b and bit.ly/x9.", "see and", "3 web addresses"),
        ("the govern-\nment fell", "the government fell", "Rejoined 1 word"),
    ],
)
def test_a_cell_is_repaired(read, cell, expected, note):
    corpus = read(table(cell))
    assert words(corpus) == expected
    assert note in receipt(corpus)


@pytest.mark.parametrize(
    "cell",
    [
        "if a<b and c>d then List<String> or <Media omitted>",
        r"open C:\new\table\notes.txt and \\server\new now",
        r"use \newcommand with \alpha",
        "R&D at AT&T; see issue #39; then NÃO and São Paulo",
        "and/or km/h 1/2 i.e. he/she",
    ],
)
def test_text_that_only_looks_messy_is_left_alone(read, cell):
    assert words(read(table(cell))) == words(read(table(cell), **NO_REPAIRS))


@seeded
@given(st.lists(st.text("abcé&<>'\"’ß", min_size=1, max_size=6), max_size=8))
def test_a_cell_that_was_saved_as_html_reads_like_the_plain_one(read, parts):
    plain = " x ".join(["begin", *parts, "end"])
    saved = f"<div>{html.escape(plain)}</div>"
    assert words(read(table(saved))) == words(read(table(plain), strip_markup=False))


@pytest.mark.parametrize("tokenizer", ["letters", "whitespace"])
def test_the_plain_tokenizers_get_no_repairs(read, tokenizer):
    messy = table("<p>l'homme didn&#39;t cafÃ© https://t.co/x govern-\nment</p>")
    before = read(messy, tokenizer=tokenizer, **NO_REPAIRS)
    assert words(read(messy, tokenizer=tokenizer)) == words(before)
    assert "39" in words(before) or "didn t" in words(before)


def test_plain_text_is_repaired_too_and_its_passages_are_readable(read):
    corpus = read("A fine film.<br /><br />The cafÃ© scene &amp; the end.\n" * 200)
    assert corpus.words[:3] == ["the", "a", "fine"]
    assert not {"br", "amp"} & set(corpus.words)
    assert "The «café» scene & the end." in passage(corpus, "café")


def test_addresses_emoji_hashtags_and_mentions_can_be_words(read):
    post = table("@Air_One lost it😡👍🏽❤️ (https://t.co/Ab3) at Amazon.com #Delayed &#35;1 ©")
    assert words(read(post)) == "air one lost it at amazon.com delayed 1"
    kept = read(post, social_words=True, web_addresses="whole")
    assert words(kept) == "@air_one lost it 😡 👍🏽 ❤ https://t.co/ab3 at amazon.com #delayed 1"
    assert kept.normalizer.tokens("#DELAYED ❤") == ["#delayed", "❤"]
    assert "«#Delayed»" in passage(kept, "#delayed")
    assert "https t co ab3" in words(read(post, web_addresses="text"))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "L’homme qu'elle voit aujourd'hui", "l homme qu elle voit aujourd'hui"),
        ("fr", "jusqu'à quelqu'un d'l'eau", "jusqu à quelqu'un d l eau"),
        ("it", "Dell'arte un'altra po' McDonald's", "dell arte un altra po mcdonald's"),
        ("ca", "L'escola, COL·LEGI, coŀlecció il•lusió", "l escola col·legi col·lecció il·lusió"),
        ("en", "d'you see o'clock a·b", "d'you see o'clock a b"),
        ("he", 'צה"ל צה״ל ח"כים ב"הארץ" אמר', "צה״ל צה״ל ח״כים ב הארץ אמר"),
        ("ar", "كتـــاب كتاب ـــ", "كتاب كتاب"),
    ],
)  # fmt: skip
def test_each_language_is_split_as_it_is_spelt(read, language, text, expected):
    corpus = read(text, language=language)
    assert words(corpus) == expected
    assert corpus.normalizer.tokens(text) == expected.split()


def test_each_file_is_split_by_its_own_language(read):
    english = "I wonder whether d'Artagnan will come to the house before the evening is over."
    french = "Je me demande si d'Artagnan viendra à la maison avant la fin de la soirée."
    corpus = read(english, french, english)
    assert [corpus.counts[corpus.index[word]] for word in ("d'artagnan", "artagnan")] == [2, 1]
    assert "Split 1 elision." in corpus.files[1].notes
    assert "d'«Artagnan»" in passage(corpus, "artagnan")


@seeded
@given(st.lists(st.sampled_from([*"lאל\"'·./:#@_& ,\x01\nÉ😀", "www.", "a.com", "http://"])))
def test_the_encoder_and_a_query_give_the_same_tokens(read, parts):
    text = "start " + "".join(parts)
    for options in ({}, {"social_words": True, "web_addresses": "whole"}):
        corpus = read(text, language="fr", format="text", encoding="utf-8", **options)
        assert words(corpus).split() == corpus.normalizer.tokens(text)


def test_broken_words_are_rejoined_and_compounds_are_not(read):
    text = (
        "The com-\nmittee and a well-\nknown anti-\nJacobin, the pre-\nand post-war thous-\n\n"
        "and, met Pumble-\nchook in a self-\nmade sea-\ncoat, an extra-\nordi-\nnary sea-coat.\n"
    )
    corpus = read(text, language="en")
    assert words(corpus) == (
        "the committee and a well known anti jacobin the pre and post war thousand met pumblechook "
        "in a self made sea coat an extraordinary sea coat"
    )
    assert "com mittee" in words(read(text, join_hyphens=False))


def test_a_typeset_text_reads_like_the_original(read, news_file):
    """The oracle is the same text before a typesetter broke its long words."""
    original, chance = news_file.read_text()[:60_000].split(), random.Random(0)
    broken = [
        f"{word[: (at := chance.randrange(3, len(word) - 2))]}-\n{word[at:]}"
        if len(word) > 6 and word.isalpha() and chance.random() < 0.3
        else word.replace("-", "-\n") + "\n" * (number % 8 == 0)
        for number, word in enumerate(original)
    ]
    expected, found = (read(" ".join(text).replace(" \n", "\n")) for text in (original, broken))
    breaks = sum("-\n" in word for word in broken)
    assert breaks > 500
    assert len(set(found.words) ^ set(expected.words)) < breaks / 20


def test_lemmas_reach_queries_and_leave_passages_alone(read):
    corpus = read("The Mice were running. A mouse ran; it didn't stop.", lemmas=True, language="en")
    assert words(corpus) == "the mouse be run a mouse run it didn't stop"
    assert corpus.normalizer.tokens("Runs") == ["run"]
    assert passage(corpus, "mouse").startswith("The «Mice» were running.")
    assert "No lemmas are known" in receipt(read("some words", lemmas=True, language="zu"))


def test_styled_runs_are_joined_and_separate_messages_are_not(read):
    runs = ["Bring a ", {"type": "bold", "text": "tor"}, "ch now"]
    records = [{"text": "We meet"}, {"text": runs}, {"text": [{"type": "italic", "text": "Go"}]}]
    assert documents(read(("a.json", json.dumps(records)))) == [
        "we meet",
        "bring a torch now",
        "go",
    ]
    replies = [{"id": n, "replies": [{"text": "one way"}, {"text": "two ways"}]} for n in (1, 2)]
    assert documents(read(("a.json", json.dumps(replies))))[0] == "one way two ways"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('his fortune<sup><a href="#n">12</a></sup> at', "his fortune at"),
        ('fortune<a href="n.html#n">3</a>, at<sup>[a]</sup> it<sup>4</sup>', "fortune at it"),
        ('for<span class="pagenum"><a id="p">[Pg 7]</a></span>tune', "fortune"),
        ('the 19<sup>th</sup> km<sup>2</sup>, part <a href="#c">12</a>', "the 19th km2 part 12"),
        ("<div hidden><div>a</div><br/>b</div>shown", "shown"),
        ('<p hidden>a<p>shown<ul><li style="DISPLAY: none">b<li>too</ul>', "shown too"),
        ("<ul><li hidden>a<ul><li>b</ul>c</ul>shown<img hidden>too", "shown too"),
        ("<style>b{} .x,.y{display:none}</style><p class=x>a<p class=y>b<p>shown", "shown"),
        ("<style>@media print{.x{display:none}}</style><p class=x>shown", "shown"),
        ('<body style="display:none">shown', "shown"),
    ],
)  # fmt: skip
def test_html_loses_its_furniture(read, markup, expected):
    assert words(read(("a.html", markup))) == expected


def test_the_receipt_warns_when_cleaning_took_most_of_a_file(read):
    page = ("a.html", f"<p>Hello<div hidden>{'the real text ' * 50}</div>")
    assert "Cleaning removed about 99%" in receipt(read(page))
    assert "real" in read(page, drop_furniture=False).words
    assert "letters tokenizer removed" in receipt(read("Мир и труд, XIX век", tokenizer="letters"))
    assert "Left out 2 control characters" in receipt(read("one\x01 two\x07 three four five"))


def test_a_pdf_loses_its_running_heads_and_footnote_marks(read):
    bodies = ["alpha beta", "gamma delta", "his fortune) Tj 5 Ts (12) Tj 0 Ts ( and mp3", "a well-"]
    heads = ["1 A HISTORY", "The Harbour 2", "3 A HISTORY", "The Harbour 4"]
    pages = [[heads[n], body, f"Page {n + 1} of 4"] for n, body in enumerate(bodies)]
    pages[3].insert(2, "known man")
    corpus = read(("a.pdf", pdf(*pages)))
    assert words(corpus) == "alpha beta gamma delta his fortune and mp3 a well known man"
    assert {"Left out 8 running heads.", "Left out 1 footnote mark."} <= {*corpus.files[0].notes}
    assert "fortune12" in read(("a.pdf", pdf(*pages)), drop_furniture=False).words


def test_a_right_to_left_pdf_comes_out_in_reading_order(read):
    # Each Latin letter is drawn from left to right, and stands for an Arabic one.
    letters = {"a": "ك", "b": "ت", "c": "ا", "d": "ب", "e": "ج", "f": "د", "g": "ي", "h": "لا"}
    corpus = read(("a.pdf", pdf(["dh MY PC fgfe 125 dcba"], spelt=letters)))
    assert words(corpus) == "كتاب 125 جديد my pc لاب"


@pytest.mark.parametrize(
    "name",
    [
        "html-in-cells.csv", "escaped-breaks.csv", "posts.csv", "mojibake.csv", "styled-runs.json",
        "elision.txt", "catalan.txt", "arabic-stretched.txt", "line-end-hyphens.txt",
        "footnotes.html",
    ],
)  # fmt: skip
def test_the_untidy_samples(read, shared, name):
    expected = json.loads(shared("untidy/expected.json").read_text())[name]
    found = set(read(shared(f"untidy/{name}")).words)
    assert found >= set(expected["has"])
    assert not found & set(expected["lacks"])
