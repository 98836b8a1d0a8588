"""Treebanks, tagged corpora, wikis, scans and other texts whose markup is not part of them."""

import re
import sys
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core import limits
from embeddings.core.errors import InputError
from tests.files import documents, metadata


def tokens(*lines):
    rows = (line.split() for line in lines)
    return "".join(f"{n}\t{form}\t{lemma}\tX\t_\t_\t0\tdep\t_\t_\n" for n, form, lemma in rows)


TREEBANK = (
    "# newdoc id = first\n# meta::genre = news\n# speaker = Ann\n# text_en = no\n"
    + tokens("1 Pains pain", "2-3 du _", "2 de de", "3 le le", "3.1 no no", "4 jour jour")
    + "\n# sent_id = 2\n# text = Merci!\n"
    + tokens("1 Merci merci", "2 ! !")
    + "\n# newdoc id = second\n"
    + tokens("1 Oui oui")
)


@pytest.mark.parametrize(
    "text",
    [TREEBANK, TREEBANK.replace("\t", "  "), TREEBANK.replace(" ", "\xa0"), f"```\n{TREEBANK}```"],
    ids=["clean", "spaces", "no-break spaces", "fenced"],
)
def test_a_treebank(read, text):
    corpus = read(("misnamed.tsv", text))
    assert documents(corpus) == ["pains du jour", "merci", "oui"]
    assert metadata(corpus) == [
        {"document": "first", "genre": "news", "speaker": "Ann"},
        {"document": "first", "genre": "news"},
        {"document": "second"},
    ]


def test_a_treebanks_own_tokens_and_lemmas(read):
    treebank = ("a.conllu", TREEBANK)
    assert documents(read(treebank, text_column="lemma"))[0] == "pain de le jour"
    assert documents(read(treebank, tokenizer="whitespace"))[:2] == ["pains de le jour", "merci !"]


VERTICAL = (
    '<doc id="a" date="1861-03-05">\n<u who="Ann &amp; Bob">\n<s n="1">\nDogs\tNNS\tdog\n'
    "do\tVBP\tdo\n<g/>\nn't\tRB\tnot\n<name type='no'>\nbark\tVB\tbark\n</name>\n</s>\n</u>\n"
    "<s>\nCats\tNNS\tcat\npurr\tVBP\tpurr\n</s>\n</doc>\n"
)


@pytest.mark.parametrize("name", ["a.vrt", "a.txt", "a.xml"])
def test_a_vertical_file(read, name):
    corpus = read((name, VERTICAL))
    assert documents(corpus) == ["dogs don't bark", "cats purr"]
    of_document = {"doc id": "a", "date": "1861-03-05"}
    assert metadata(corpus) == [of_document | {"speaker": "Ann & Bob"}, of_document]


@pytest.mark.parametrize(
    "text",
    [
        "-DOCSTART- -X- -X- O\n\nAnn NNP B-NP B-PER\nsings VBZ B-VP O\n\nRain NN B-NP O\n",
        "Ann\tNP\tAnn\nsings\tVVZ\tsing\n.\tSENT\t.\n\nRain\tNN\train\n",
        "<s>\nAnn\nsings\n</s>\n<s>\nRain\n</s>\n",
    ],
    ids=["named entities", "TreeTagger", "one column"],
)
def test_other_files_with_a_token_on_each_line(read, text):
    assert documents(read(text)) == ["ann sings", "rain"]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("".join(f"{n}\tthe card is lost\ta\tb\tc\td\t0\te\n" for n in (1, 2, 3)), "TSV"),
        ("id\ttext\ta\tb\tc\td\te\tf\n" + "1\tlost\t2\t3\t4\t5\t0\t7\n" * 9, "TSV"),
        ("id\tcity\ta\tb\tc\td\te\tf\n" + "1\tReno\ta\tb\tc\td\t0\te\n" * 9, "TSV"),
        ("city\tstate\nAustin\tTX\nDallas\tTX\nBoston\tMA\nSalem\tMA\nReno\tNV\n", "TSV"),
        ("<?xml version='1.0'?>\n<a>\n\t<b>one</b>\n\t<b>two</b>\n\t<b>three</b>\n</a>", "XML"),
        ("Labels begin with __label__ in fastText.\nThat is all.", "text"),
        ("他读了《红楼梦》和《西游记》。", "text"),
    ],
    ids=range(7),
)
def test_other_files_are_not_taken_for_these(read, text, format):
    assert read(text).files[0].format == format


def test_labelled_lines(read):
    corpus = read("__label__b __label__a lost card\n\n__label__1 , wrong fee\nlate __label__c\n")
    assert documents(corpus) == ["lost card", "wrong fee", "late"]
    assert metadata(corpus) == [{"label": "a, b"}, {"label": "1"}, {"label": "c"}]


def dump(*pages):
    names = '<siteinfo><namespace key="14">Kategorie</namespace></siteinfo>'
    return f'<?xml version="1.0"?>\n<mediawiki xmlns="x">{names}{"".join(pages)}</mediawiki>'


def page(*revisions, namespace=0):
    listed = "".join(
        f"<revision><timestamp>202{year}-01-02T03:04:05Z</timestamp><contributor><username>Ann"
        f"</username></contributor><comment>no</comment><text>{escape(text)}</text></revision>"
        for year, text in enumerate(revisions)
    )
    return f"<page><title>Pond</title><ns>{namespace}</ns>{listed}</page>"


ARTICLE = """{{Infobox|no={{no}}}}__NOTOC__[[Datei:No.jpg|mini|no [[no]]]]<!-- no -->
A '''pond''' feeds [[No|mill]]s<ref name="no">no</ref> of {{convert|3|ton|no}}<math>no</math>.
== Its ''use ==
{| class="no"
| no
|}
* [https://no.example Fish]&nbsp;and<br>{{lang|fr|café}}
[[Kategorie:No]] [[fr:No]]"""


def test_a_wiki_gives_the_last_revision_of_each_article(read):
    corpus = read(dump(page("no", ARTICLE), page("#REDIRECT [[No]]"), page("no", namespace=1)))
    assert documents(corpus) == ["a pond feeds mills of 3 ton its use fish and café"]
    assert metadata(corpus) == [{"title": "Pond", "date": "2021-01-02", "editor": "Ann"}]
    assert "Left out 1 redirect. Left out 1 page outside" in str(corpus.files[0])


def test_a_wiki_without_the_optional_parser_says_how_to_get_it(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "mwparserfromhell", None)
    with pytest.raises(InputError, match="pip install mwparserfromhell"):
        read(dump(page("some words")))


def test_a_wiki_without_articles_gives_its_other_pages(read):
    assert documents(read(dump(page("I disagree", namespace=1)))) == ["i disagree"]


@pytest.mark.parametrize("opening", ["<ref>", "{{a|", "[http://a ", "<!--"])
def test_a_wiki_page_of_unclosed_tags_is_left_out_quickly(read, opening):
    corpus = read(dump(page(opening * 50_000), page("fine")))
    assert documents(corpus) == ["fine"]
    assert "unclosed tags" in corpus.files[0].warnings[0]


ALTO = """<?xml version="1.0"?><a:alto xmlns:a="x"><Description>no</Description>
<TopMargin><TextBlock><TextLine><String CONTENT="no"/></TextLine></TextBlock></TopMargin>
<TextBlock><TextLine><String CONTENT="The"/>
<String CONTENT="mar" SUBS_TYPE="HypPart1" SUBS_CONTENT="market"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="ket" SUBS_TYPE="HypPart2" SUBS_CONTENT="market"/></TextLine>
<TextLine><String CONTENT="and"/><String CONTENT="govern"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="ment"><ALTERNATIVE>no</ALTERNATIVE></String></TextLine></TextBlock>
<TextBlock><TextLine><String CONTENT="Prices"/><SP/><String CONTENT="rose"/></TextLine></TextBlock>
</a:alto>"""
SAYS = "<TextEquiv><Unicode>{}</Unicode></TextEquiv>".format
PAGE = f"""<PcGts><Metadata><Creator>no</Creator></Metadata><Page><ReadingOrder><OrderedGroup>
<RegionRefIndexed index="1" regionRef="b"/><RegionRefIndexed index="0" regionRef="a"/>
</OrderedGroup></ReadingOrder><TextRegion type="page-number">{SAYS("12")}</TextRegion>
<TextRegion id="b"><TextLine><Word>{SAYS("Prices")}</Word><Word>{SAYS("rose")}</Word></TextLine>
</TextRegion><TextRegion id="a"><TextLine><Word>{SAYS("no")}</Word>{SAYS("The market and govern¬")}
{SAYS("no")}</TextLine><TextLine>{SAYS("ment")}</TextLine>{SAYS("no")}</TextRegion></Page></PcGts>"""


@pytest.mark.parametrize("scan", [ALTO, PAGE], ids=["ALTO", "PAGE"])
def test_a_scanned_page(read, scan):
    corpus = read(("page.xml", scan), language="en")
    assert documents(corpus) == ["the market and government", "prices rose"]


RUBY = (
    "一匹の｜子猫《こねこ》が※［＃「てへん＋劣」、第3水準1-84-77］り、"
    "庭《にわ》［＃「庭」に傍点］を歩く。"
)
PLAIN = "一匹の子猫が挘り、庭を歩く。"


def test_aozora(read):
    key = "\n".join(["-" * 55, "【テキスト中に現れる記号について】", "《》：ルビ", "-" * 55])
    book = f"猫の話\n山田花子\n\n{key}\n\n{RUBY}\n\n底本：「全集」\n入力：誰か\n"
    corpus = read(book.encode("cp932"))
    assert documents(corpus) == documents(read(RUBY)) == documents(read(PLAIN))
    assert metadata(corpus) == [{"title": "猫の話", "author": "山田花子"}]
    assert "Left out 2 ruby readings" in str(corpus.files[0])


@pytest.mark.parametrize("text", [tokens("1 a a") * 200, dump(page("a " * 2000))], ids=range(2))
def test_a_record_past_the_limit_is_refused(read, monkeypatch, text):
    monkeypatch.setattr(limits, "CELL_CHARACTERS", 2048)
    with pytest.raises(InputError, match="line or record of over 2 KB"):
        read(text)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.sampled_from([TREEBANK, VERTICAL, dump(page(ARTICLE)), ALTO, PAGE, RUBY]), st.data())
def test_a_file_with_a_part_missing_is_read_or_refused_as_malformed(read, text, data):
    start = data.draw(st.integers(0, len(text)))
    report = read(text[:start] + text[start + data.draw(st.integers(1, 30)) :], "a").files[0]
    assert not report.error or re.search("line |no words|cut short", report.error)
