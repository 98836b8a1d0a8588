import unicodedata

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.text.vocabulary import Vocabulary
from tests.files import documents

TOKENIZERS = ["words", "technical", "letters", "whitespace"]
TRICKY = st.text("aIİΣ1é\u0301'’.,-_+#@<ﬁ王様ि \n\u00a0\u00ad\x07") | st.text()


@pytest.mark.parametrize(
    ("tokenizer", "text", "tokens"),
    [
        ("words", "Don’t ‘stop’—it's 3.14, ﬁne", ["don't", "stop", "it's", "3.14", "fine"]),
        ("words", "किसान ने कहा।", ["किसान", "ने", "कहा"]),
        ("words", "我们喜欢音乐。", ["我们", "喜欢", "音乐"]),
        ("words", "学校で日本語", ["学校", "で", "日本語"]),
        ("words", "ฉันกินข้าว", ["ฉัน", "กิน", "ข้าว"]),
        (
            "technical",
            "ERR_503 in v2.1. C++, C# (wi-fi)",
            ["err_503", "in", "v2.1", "c++", "c#", "wi-fi"],
        ),
        ("words", "ดื่มน้ำสำหรับคำถาม", ["ดื่ม", "น้ำ", "สำหรับ", "คำถาม"]),
        ("words", "Acme™ don´t wor\u200eld¹", ["acme", "don't", "world"]),
        ("technical", "使用C++语言", ["使用", "c++", "语言"]),
        ("letters", "O, 'tis o'er 2 B", ["o", "tis", "o'er", "b"]),
        ("whitespace", "C++ <b> nan ² </s>", ["c++", "<b>", "nan", "²", "</s>"]),
    ],
)
def test_tokens(tokenizer, text, tokens):
    assert Normalizer(tokenizer, lowercase=True).tokens(text) == tokens


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_typography_makes_no_difference(read, tokenizer):
    plain = "the café isn't fine\nto cooperate with"
    typeset = (
        "\x1b[32mthe\x1b[0m cafe\u0301\u00a0isn’t ﬁne\r\nto co\u00adop\u00ad\r\nerate wi\x07th"
    )
    options = {"tokenizer": tokenizer, "documents": "file"}
    assert documents(read(typeset, **options)) == documents(read(plain, **options))


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TRICKY, st.sampled_from(TOKENIZERS), st.booleans(), st.sampled_from(["en", "tr"]))
def test_the_fast_encoder_gives_the_plain_tokenizers_tokens(text, tokenizer, lowercase, language):
    # A capital sigma's small form depends on letters across punctuation.
    assume("Σ" not in text or text.replace("Σ", "").isalpha())
    normalizer, vocabulary = Normalizer(tokenizer, lowercase, language), Vocabulary()
    tokens = normalizer.tokens(text)
    vocabulary.start_file(normalizer, frozenset())
    packed = vocabulary.encode(text.encode())
    assert packed == b"".join(vocabulary.ids[token] for token in tokens if len(token) <= 100)
    assert all(token.split() == [token] for token in tokens)
    assert normalizer.tokens(unicodedata.normalize("NFD", text)) == tokens


def test_case_folding_follows_each_files_language(read):
    turkish = (
        "IŞIK İstanbul'da sabahları çok güzel görünüyor ve insanlar işe gidiyor. ILIK bir gün."
    )
    corpus = read(turkish, "It is the Ink that I was looking for in the old drawer of the desk.")
    assert [file.language for file in corpus.files] == ["tr", "en"]
    assert {"ışık", "istanbul'da", "ılık", "ink", "i"} <= set(corpus.words)
    assert read("ILIK su", language="tr").normalizer.tokens("IŞIK") == ["ışık"]


def test_a_line_that_wraps_inside_a_chinese_word(read):
    assert documents(read("我们喜\n欢音乐。", documents="paragraph")) == ["我们 喜欢 音乐"]
    assert documents(read("我 猫\n狗 很", tokenizer="whitespace", documents="file")) == [
        "我 猫 狗 很"
    ]
