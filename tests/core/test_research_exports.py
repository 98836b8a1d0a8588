"""Bibliographies, news archives, TEI speeches, X archives and the tables that researchers have."""

import json
import re
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.text.readers import records
from tests import exports, files
from tests.exports import BIBLIOGRAPHIES, CONTAINERS, NEWS, WRITERS, Item, tei
from tests.files import documents, metadata

ITEMS = [
    Item("Otters below the weir", "Anglers saw a pair at dawn.", date(2019, 3, 5), "Courier"),
    Item("The café shuts", "Its owner is moving to the coast.", date(1998, 12, 31), "Post"),
]
TEXTS = [
    "otters below the weir anglers saw a pair at dawn",
    "the café shuts its owner is moving to the coast",
]
# Some of these words are also tags or labels in one of the formats.
WORDS = st.sampled_from(["river", "naïve", "ER", "TI", "by", "length", "body", "document", "and"])
SENTENCES = st.lists(WORDS, min_size=2, max_size=30).map(lambda words: f"So {' '.join(words)} end")
DAYS = st.dates(date(1900, 1, 1), date(2030, 1, 1))
ANY_ITEMS = st.lists(
    st.builds(Item, SENTENCES, SENTENCES, DAYS, st.sampled_from(["Courier", "Post"])),
    min_size=1,
    max_size=4,
)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=8)


def column(corpus, name):
    return [row.get(name) for row in metadata(corpus)]


def words_of(items):
    return [f"{each.title} {each.text}".lower() for each in items]


@pytest.mark.parametrize("format", WRITERS)
@seeded
@given(items=ANY_ITEMS, ending=st.sampled_from(["\n", "\r\n"]), bom=st.booleans())
def test_any_items_come_back_whole_and_dated(read, format, items, ending, bom):
    text = WRITERS[format](items).replace("\n", ending)
    corpus = read(text.encode("utf-16" if bom else "utf-8"), encoding="utf-16" if bom else "utf-8")
    assert documents(corpus) == words_of(items)
    assert not corpus.files[0].warnings
    if format in BIBLIOGRAPHIES:
        assert corpus.files[0].format == format
        assert column(corpus, "year") == [str(each.day.year) for each in items]
        assert column(corpus, "journal") == [each.source for each in items]
        assert set(column(corpus, "authors")) == {"Roe, A.; Poe, B."}
    else:
        assert [day[:10] for day in column(corpus, "date")] == [str(each.day) for each in items]


@pytest.mark.parametrize("format", WRITERS)
@seeded
@given(kept=st.floats(0.05, 0.99))
def test_a_file_cut_anywhere_costs_the_others_nothing(read, format, kept):
    text = WRITERS[format](ITEMS)
    corpus = read(text[: int(kept * len(text))], "good words")
    assert documents(corpus)[-1] == "good words"


@pytest.mark.parametrize("format", WRITERS)
def test_the_receipt_says_that_a_file_is_cut_short(read, format):
    text = WRITERS[format](ITEMS)
    report = read(text[: text.index("is moving")], "good words").files[0]
    assert re.search("cut short|unfinished", f"{report.error}{report.warnings}")


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("layout", NEWS)
def test_news_in_each_container(read, layout, container):
    corpus = read((f"news.{container}", CONTAINERS[container](layout(ITEMS))), encoding="utf-8")
    assert documents(corpus) == TEXTS
    assert column(corpus, "publication") == ["Courier", "Post"]
    assert column(corpus, "date") == ["2019-03-05", "1998-12-31"]
    assert column(corpus, "author") == ["Ann Roe", "Ann Roe"]
    assert not corpus.files[0].warnings


@pytest.mark.parametrize(
    "text",
    [
        "Fähre fällt aus|Inselbote|Dienstag 5. März 2019|Copyright 2019 Verlag|Länge: 4 Wörter|"
        "Body|Es bleibt windig.|Load-Date: March 6, 2019|Ende des Dokuments",
        "Dokument 1 von 1|Inselbote|Dienstag 5. März 2019\nAusgabe Nord|Fähre fällt\naus|"
        "AUTOR: Ann Roe und\nBo Poe|LÄNGE: 4 Wörter|Es bleibt\nwindig.|UPDATE: 6. März 2019|"
        "SPRACHE: GERMAN; DEUTSCH|Copyright 2019 Verlag\nAlle Rechte vorbehalten",
        "1 of 1 DOCUMENT|Copyright 2019 Verlag\nInselbote|March 5, 2019|LENGTH: 4 words|"
        "HEADLINE: Fähre fällt aus|BODY:\nEs bleibt windig.|LOAD-DATE: March 6, 2019",
        "Seite 1 von 1 © 2024 Factiva, Inc. Alle Rechte vorbehalten.|Lokales|Fähre fällt aus|"
        "Ann Roe|4 Wörter|5 März 2019|Inselbote|INSBOT|18|Deutsch|2019 Verlag|Es bleibt windig.|"
        "Dokument insbot0020190306ef3500a1e",
    ],
    ids=range(4),
)
def test_news_in_other_languages_and_from_other_years(read, text):
    corpus = read(text.replace("|", "\n\n"), encoding="utf-8")
    assert documents(corpus) == ["fähre fällt aus es bleibt windig"]
    assert column(corpus, "date") + column(corpus, "publication") == ["2019-03-05", "Inselbote"]


@pytest.mark.parametrize("layout", NEWS)
def test_an_article_keeps_lines_that_look_like_labels(read, layout):
    text = "First.\n\nSubject: our weir\n\nClassification\n\nIN the end\n\nGraphic: a\n\nUpdate: b"
    corpus = read(CONTAINERS["txt"](layout([ITEMS[0]._replace(text=text)])))
    assert documents(corpus)[0].endswith(
        "first subject our weir classification in the end graphic a update b"
    )


@pytest.mark.parametrize("layout", NEWS)
def test_articles_that_lost_the_line_between_them_are_not_dated_as_one(read, layout):
    lines = layout([*ITEMS, ITEMS[0]])
    dividers = [n for n, line in enumerate(lines) if re.search(r"Document$|DOCUMENTS|0501ek", line)]
    del lines[dividers[2 if layout is exports.lexis_nexis else 1]]
    corpus = read(CONTAINERS["txt"](lines))
    assert re.search("the coast.*at dawn", documents(corpus)[1])
    assert "was not found" in " ".join(corpus.files[0].warnings)


def test_factiva_s_codes_in_a_table(read):
    cells = (line.partition(" ") for line in exports.factiva_with_codes(ITEMS))
    rows = "".join(
        f"<tr><td><b>{code}</b>&nbsp;</td><td><p>{rest}</p></td></tr>"
        if code.isupper()
        else f"<p>{code} {rest}</p>"
        for code, _, rest in cells
    )
    corpus = read(("Factiva.htm", f"<html><div>Dow Jones</div><table>{rows}</table>"))
    assert (documents(corpus), column(corpus, "publication")) == (TEXTS, ["Courier", "Post"])


def test_a_list_of_results_is_not_text(read):
    cover = CONTAINERS["docx"](exports.nexis_uni(ITEMS)[:9])
    assert "list of Nexis Uni's results" in read(("list.docx", cover), "words").files[0].error


ESSAY = "An export is easy to read once you have seen how its parts fit together.\n\n" * 20


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        *(("essay.txt", ESSAY + WRITERS[each](ITEMS[:1]), "text") for each in WRITERS),
        ("novel.txt", f"My Novel\n\n80,000 words\n\nMarch 2020\n\nAnn Roe\n\n{ESSAY}", "text"),
        ("memo.txt", f"{ESSAY}End of Document\n", "text"),
        ("cells.csv", files.table(*map(exports.bibtex, [ITEMS] * 3))[1], "CSV"),
        ("cells.csv", files.table(*map(exports.ris, [ITEMS] * 3))[1], "CSV"),
        ("novel.xml", tei(f"<p>{ESSAY}</p><sp><p>Hello there</p></sp>"), "TEI"),
        ("other.xml", "<doc><u>Underlined words</u></doc>", "XML"),
        ("page.html", "<html><h1>Body</h1><p>Length: 12 words</p><p>Body</p>", "HTML"),
    ],
    ids=lambda value: value[:12],
)
def test_ordinary_files_are_not_taken_for_exports(read, name, text, format):
    assert read((name, text)).files[0].format == format


def test_bibtex_as_people_write_it(read):
    corpus = read(
        r"""% A comment with an address, ann@example.org
@String{jrs = "River"}
@comment{unread}
@book(a, title = "{\"U}ber na\"{\i}ve Fran\c cois", subtitle = {Stra\ss e {\v S}koda},
  % abstract = {unread},
  abstract = {Of 50% {\em more} \textit{C# code} \& {\o}l, $\alpha$ too. (C) 2019 Unread Ltd.},
  journaltitle = jrs # " Studies", date = {2019-03-05},
  author = {M{\"u}ller, J. and {Roe and Sons}})
% @article{b, title = {unread}}
@article{c, title = {Broken,
@misc{d, title = {Last}}
""",
        language="en",
    )
    assert documents(corpus) == [
        "über naïve françois straße škoda of 50 more c code øl α too",
        "last",
    ]
    first = metadata(corpus)[0]
    assert (first["journal"], first["year"]) == ("River Studies", "2019")
    assert first["authors"] == "Müller, J.; Roe and Sons"
    assert "line 10" in corpus.files[0].warnings[0]


def test_ris_with_a_preamble_older_tags_and_no_abstract(read):
    text = (
        "Provider: Unread\n\n1.\nTY  - JOUR\nT1  - One\nN2  - two\nN2  - three\nJF  - Whole\n"
        "JO  - Short\nY1  - 1999///\nER  -\n\n2.\nTY  - BOOK\nBT  - Four\nER  -\n"
    )
    corpus = read(text)
    assert documents(corpus) == ["one two three", "four"]
    assert column(corpus, "journal") + column(corpus, "year") == ["Whole", "", "1999", ""]
    assert documents(read(text, text_column="abstract")) == ["two three"]


@pytest.mark.parametrize("gap", ["  - ", " - ", "\xa0\xa0-\xa0", "  – "])
def test_ris_with_many_untagged_lines_and_a_retyped_tag(read, gap):
    keywords = "KW  - " + "a keyword\n" * 30
    text = f"TY  - JOUR\nTI  - One\n{keywords}AB{gap}two\nER  - \n"
    assert documents(read(text, encoding="utf-8")) == ["one two"]


def test_a_play(read):
    header = """<publicationStmt><date when="2020"/></publicationStmt>
        <sourceDesc><date when="1950"/><bibl><date>London, 1887</date></bibl></sourceDesc>
        <setting><date when="1400"/></setting><person xml:id="a"><birth><date when="1300"/></birth>
        <persName><forename>Ann</forename><surname>Roe</surname></persName></person>"""
    body = """<castList><role>no</role></castList><head>no</head><p>Prologue</p>
        <sp who="#a #b"><speaker>no</speaker><l>one<stage>no</stage>two</l><l>three</l></sp>
        <sp><speaker>Poe.</speaker><p>four</p></sp><trailer>no</trailer>"""
    corpus = read(tei(body, header))
    assert documents(corpus) == ["prologue", "one two three", "four"]
    assert metadata(corpus) == [
        {"date": "1887"},
        {"speaker": "a; b", "name": "Ann Roe", "date": "1887"},
        {"speaker": "Poe", "date": "1887"},
    ]
    events = {"written": 1870, "print": 1882, "premiere": 1880}
    listed = "".join(f'<event type="{kind}" when="{year}"/>' for kind, year in events.items())
    assert metadata(read(tei(body, header + listed)))[0] == {"date": "1880"}
    assert "no" in documents(read(tei(body, header), format="xml"))


def test_a_speech_longer_than_a_block_of_the_file(read):
    corpus = read(tei(f'<u who="#a">{"many words " * 20_000}</u><u who="#b">few</u>'))
    assert documents(corpus) == [" ".join(["many words"] * 20_000), "few"]


@pytest.mark.parametrize("pack", [files.zipped, files.tarred])
def test_only_the_tweets_of_an_x_archive_are_read(read, pack):
    members = {
        "Your archive.html": "<html>unread",
        "assets/js/main.js": "var unread",
        "data/account.js": 'window.YTD.account.part0 = [{"name": "unread"}]',
        "data/README.txt": "unread",
        "data/tweets_media/1.jpg": "unread",
        "data/tweets.js": exports.tweets(ITEMS[:1]),
        "data/tweets-part1.js": exports.tweets(ITEMS[1:], part=1) + ";\n",
    }
    corpus = read(("x", pack({name: text.encode() for name, text in members.items()})))
    assert documents(corpus) == TEXTS
    assert [each.error for each in corpus.files] == ["", "", ""]
    assert "Left out 5 files of the X archive" in " ".join(map(str, corpus.files))


def test_another_part_of_an_x_archive_is_refused(read):
    likes = 'window.YTD.like.part0 = [{"like": {"fullText": "unread"}}]'
    assert "use tweets.js" in read(("like.js", likes), "words").files[0].error


def test_placeholders_are_neither_words_nor_names(read):
    rows = [("[deleted]", "I [removed] the lid"), ("ann", "[removed]"), ("bo", "[deleted]")]
    corpus = read(("r.csv", files.csv_of([{"author": by, "body": body} for by, body in rows])))
    assert (documents(corpus), column(corpus, "author")) == (["i removed the lid"], [""])


SUMMARY = "We counted the beetles in {} hedges and found more of them where the ditch stayed wet."


@pytest.mark.parametrize(
    "other",
    [
        "Roe A., Poe B., Counting what is easily missed in the field, Notes, 12, pp. 1-9, ({}); ",
        "Roe, Ann, Department of Field Studies, University of Eastmere, Eastmere {}, Norland; ",
        "hedge; ground beetle; field margin; species richness {}; ",
        '<a href="https://example.org/download/the/app/{}" rel="nofollow noopener"></a>',
    ],
    ids=["references", "affiliations", "keywords", "links"],
)
def test_prose_wins_over_longer_lists(read, other):
    rows = [{"first": other.format(n) * 40, "second": SUMMARY.format(n) * 3} for n in range(5)]
    report = read(("t.csv", files.csv_of(rows))).files[0]
    assert report.preview.startswith("We counted")
    assert not report.warnings


def test_a_close_choice_of_the_text_column_is_named(read):
    rows = [{"q": SUMMARY.format(n)[:-9], "a": SUMMARY.format(n), "id": n} for n in range(5)]
    report = read(("t.csv", files.csv_of(rows))).files[0]
    assert report.possible_text_columns == ["a", "q"]
    assert "about as much in “q”" in report.warnings[0]


def test_an_empty_text_column_is_named(read):
    report = read(("t.csv", "id,team,text\n1,billing,\n2,delivery,\n")).files[0]
    assert "“text” has no words" in report.warnings[0]


IDS = [1346890123456789013, 1346890123456789017, 9007199254740993]
FRAME = pd.DataFrame({"id": IDS, "name": list("xyz"), "text": ["one b c", "two b c", "three b c"]})


@pytest.mark.parametrize("index", [None, ["r1", "r2", "r3"]])
@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "table", "list"])
def test_each_orient_of_pandas(read, monkeypatch, orient, index):
    frame = FRAME.set_axis(index) if index else FRAME
    text = json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient)
    for whole_bytes in [records.WHOLE_BYTES] if orient == "list" else [records.WHOLE_BYTES, 0]:
        monkeypatch.setattr(records, "WHOLE_BYTES", whole_bytes)
        corpus = read(("frame.json", text))
        assert documents(corpus) == list(FRAME.text)
        assert column(corpus, "id") + column(corpus, "name") == [*map(str, IDS), *"xyz"]


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(index=False),
        FRAME.to_json(orient="records", lines=True),
        files.parquet(FRAME.to_dict("list")),
        files.xlsx(one=[list(FRAME), *FRAME.astype(str).to_numpy().tolist()]),
    ],
    ids=["csv", "jsonl", "parquet", "xlsx"],
)
def test_long_ids_keep_every_digit(read, content):
    assert column(read(("table", content)), "id") == list(map(str, IDS))


def line(text, attributes=""):
    return f"<TextLine {attributes}><TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"


@seeded
@given(order=st.permutations(range(12)), transkribus=st.booleans())
def test_page_tables_are_read_by_row_at_their_place(read, order, transkribus):
    cell = (
        '<TableCell row="{}" col="{}">{}</TableCell>'
        if transkribus
        else '<TextRegion><Roles><TableCellRole rowIndex="{}" columnIndex="{}"/></Roles>{}'
        "</TextRegion>"
    )
    cells = "".join(cell.format(*divmod(n, 3), line(f"c{n}")) for n in order)
    lines = "".join(line(f"l{n}", f'custom="readingOrder {{index:{n};}}"') for n in order)
    page = f"""<PcGts><Page><ReadingOrder><OrderedGroup><RegionRefIndexed index="1" regionRef="r"/>
        <RegionRefIndexed index="0" regionRef="t"/></OrderedGroup></ReadingOrder>
        <TextRegion id="r">{lines}</TextRegion><TableRegion id="t">{cells}</TableRegion>
        </Page></PcGts>"""
    assert documents(read(page)) == [" ".join(f"{kind}{n}" for n in range(12)) for kind in "cl"]


def test_page_readings_follow_their_index(read):
    readings = "".join(
        f'<TextEquiv index="{n}"><Unicode>w{n}</Unicode></TextEquiv>' for n in (10, 2, 3)
    )
    page = f"<PcGts><Page><TextRegion><TextLine>{readings}</TextLine></TextRegion></Page></PcGts>"
    assert documents(read(page)) == ["w2"]
