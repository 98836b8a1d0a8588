import pytest

from embeddings.core.errors import InputError
from tests import files
from tests.files import documents
from tests.languages import STORIES

RUN = "<w:r><w:t>{}</w:t></w:r>"
DOCUMENTS = {
    "HTML": "<!DOCTYPE html><title>no</title><style>p{}</style><nav>no</nav><p>O<b>ne</b>"
    " caf&eacute;<script>no()</script><table><tr><td>two<td><ruby>three<rt>no</ruby></table>",
    "Markdown": "---\ntitle: no\n---\n# One *café*\n\n[two](http://no.example) `three`",
    "TEI": '<?xml version="1.0"?><TEI><teiHeader>no</teiHeader><text><p><hi>O</hi>ne ca-\n'
    '<lb break="no"/>f&eacute;</p><lg><l><choice><sic>no</sic><corr>two</corr></choice></l>'
    "<l>three</l></lg></text></TEI>",
    "XML": '<?xml version="1.0"?><rows><r><a>one</a><c>café</c></r>'
    "<r><![CDATA[two three]]></r></rows>",
    "DOCX": files.docx(
        f"<w:p>{RUN.format('O')}{RUN.format('ne café')}<w:delText>no</w:delText></w:p>"
        f"<w:p>{RUN.format('two')}<w:tab/>{RUN.format('three')}<w:instrText>no</w:instrText></w:p>"
    ),
    "EPUB": files.epub("<p>One café</p>", "two three"),
}


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_format_is_told_by_content_and_gives_only_its_text(read, format):
    corpus = read(("misnamed.txt", DOCUMENTS[format]))
    assert (corpus.files[0].format, documents(corpus)) == (format, ["one café", "two three"])


def test_pdf(read):
    corpus = read(files.pdf(["A bro-", "ken word", "1"], [], ["goes on"]))
    assert documents(corpus) == ["a broken word goes on"]
    assert "1 page with no text" in corpus.files[0].warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (files.pdf([]), "run it through OCR"),
        (files.pdf(["secret"], locked=True), "locked with a password"),
        (b"%PDF-1.4 and nothing", "could not be read as PDF"),
        (files.docx("<w:p>"), "could not be read as DOCX"),
        ('<?xml version="1.0"?><a>one <b></a>', "line 1"),
        (files.zipped({"ppt/presentation.xml": ""}), "PowerPoint"),
        (
            files.epub(
                "x",
                **{"META-INF/encryption.xml": '<CipherReference URI="book/text/c%200.html"/>'},
            ),
            "DRM",
        ),
    ],
    ids=range(7),
)
def test_an_unreadable_file_is_named_and_the_others_go_on(read, content, message):
    corpus = read(("bad", content), "good words")
    assert documents(corpus) == ["good words"]
    assert corpus.files[0].error.startswith("bad ")
    assert message in corpus.files[0].error


def test_entities_are_not_expanded(read, tmp_path):
    (tmp_path / "secret").write_text("leaked")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    corpus = read(
        f'<?xml version="1.0"?><!DOCTYPE d [<!ENTITY e0 "laugh ">{laughs}'
        f'<!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}">]><d>one &e9; &file; two</d>'
    )
    assert documents(corpus) == ["one two"]
    assert "2 entity references" in corpus.files[0].warnings[0]


@pytest.mark.parametrize(
    "prose",
    [
        "Well, it was late\nAnd then, he left\nSo, that was that\nNo, not quite\n",
        "今天天气很好,我们去公园\n他说不想去,因为太累了\n后来下雨了,大家都回家\n",
        '["Hello", she said] and went on\n',
        "[Enter GHOST]\nWho is there\n",
        "<s> one two </s>\n<s> three four </s>\n",
        "\tAn indented line\n\tAnd another\n\tAnd a third one\n",
    ],
)
def test_prose_is_not_mistaken_for_another_format(read, prose):
    assert read(prose).files[0].format == "text"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "one <title> three"),
        ("a.xml", "<article><a><b2>one</b2><c2>title</c2> three</a></article>"),
        ("wiki_00", '<doc id="1">one title three</doc><doc id="2"></doc>'),
    ],
)
def test_markup_that_looks_like_other_markup(read, name, content):
    assert documents(read((name, content))) == ["one title three"]


def test_a_wrong_guess_can_be_overridden(read):
    assert documents(read("<p>one</p>", format="text")) == ["p one p"]
    with pytest.raises(InputError, match="no words"):
        read("<html><script>only()</script>")


def test_alice_reads_alike_as_text_epub_and_pdf(read, shared):
    names = ["en_alice_pg11.txt", "alice_pg11.epub", "alice_pg11.pdf"]
    text, *others = (read(shared(f"uploads/{name}")) for name in names)
    for corpus in (text, *others):
        assert corpus.tokens == pytest.approx(text.tokens, rel=0.005)
        assert len(set(corpus.words) ^ set(text.words)) < 0.03 * len(text.words)
        assert not {"gutenberg", "donations"} & set(corpus.words)
        assert documents(corpus)[-1].endswith("the end")


@pytest.mark.parametrize(
    ("language", "word"),
    [("de", "träumte"), ("hi", "किसान"), ("ja", "自分"), ("ru", "рыбак"), ("zh", "朋友")],
)
def test_the_language_is_told_and_its_words_are_found(read, language, word):
    corpus = read(STORIES[language])
    assert corpus.files[0].language == language
    assert word in corpus.words


@pytest.mark.parametrize(
    ("name", "language", "word"),
    [
        ("de_verwandlung_pg22367_latin1.txt", "de", "träumen"),
        ("hi_godan.txt", "hi", "होरी"),
        ("ja_omedetaki_pg31757.txt", "ja", "自分"),
        ("ru_anna_karenina.txt", "ru", "левин"),
        ("zh_xiyouji_pg23962.txt", "zh", "菩薩"),
        ("nist_usability.docx", "en", "usability"),
    ],
)
@pytest.mark.slow
def test_real_uploads(read, shared, name, language, word):
    corpus = read(shared(f"uploads/{name}"))
    assert (corpus.files[0].language, corpus.files[0].warnings) == (language, [])
    assert word in corpus.words
