"""What holds for every answer: its result is typed, its text stays text, and one filter hides what
is private."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from embeddings.analyses.registry import ANALYSES
from embeddings.blocks import (
    Action,
    Column,
    Download,
    Link,
    Note,
    Numbers,
    Passages,
    Section,
    Table,
    Verdict,
    Word,
    plain,
)
from embeddings.blocks.downloads import downloads_of
from embeddings.blocks.html import Html
from embeddings.core.questions import citing, privacy
from embeddings.core.questions.records import (
    FileName,
    GroupName,
    Quoted,
    Record,
    Result,
    TextWord,
    Use,
)


def is_untyped(schema):
    if not isinstance(schema, dict):
        return False
    if schema.get("additionalProperties") is True or schema.get("items") == {}:
        return True
    inside = [
        each for value in schema.values() for each in (value if type(value) is list else [value])
    ]
    return any(map(is_untyped, inside))


# A training record is stored with its vectors, and has further keys that depend on its method.
@pytest.mark.parametrize("name", sorted(ANALYSES.keys() - {"training"}))
def test_no_result_has_a_part_without_a_type(name):
    assert not is_untyped(ANALYSES[name].result.model_json_schema(mode="serialization"))


def test_no_two_records_share_a_name_in_the_api():
    schemas = {}
    for analysis in ANALYSES.values():
        for name, schema in analysis.result.model_json_schema().get("$defs", {}).items():
            fields = schema["properties"]
            assert schemas.setdefault(name, fields) == fields, name


class Side(Record):
    name: GroupName
    file: FileName | None
    where: Quoted
    passages: list[Use]
    best: Use | None
    size: int


class Planted(Result):
    sides: list[Side]
    order: list[GroupName]
    words: list[TextWord]

    def public_names(self):
        return {"1850s"}


def test_the_filter_hides_each_kind_of_private_value_and_keeps_the_numbers():
    use = Use(before="zqx ", match="apple", after="", document="zqx.txt", position=3)
    sides = [
        Side(name=name, file=f"{name}.txt", where=f"a = {name}", size=n, passages=[use], best=use)
        for n, name in enumerate(["zqxa", "zqxb", "1850s"])
    ]
    words = [TextWord(word="apple"), TextWord(word="zqx")]
    result = Planted(sides=sides, order=["zqxb", "1850s", "zqxa"], words=words)
    hidden = privacy.without_text(result, {"apple"})
    assert "zqx" not in hidden.model_dump_json()
    assert [(side.name, side.file, side.size) for side in hidden.sides[:2]] == [
        ("group 1", "file 1", 0),
        ("group 2", "file 2", 1),
    ]
    assert (hidden.order, hidden.words) == (["group 2", "1850s", "group 1"], words[:1])
    assert privacy.without_text(hidden, {"apple"}) == hidden
    assert len(list(citing.cited_in(result))) == 6


def test_a_real_name_that_looks_like_a_number_shares_it_with_no_other():
    result = Planted(sides=[], order=["control", "group 1", "group 2"], words=[])
    assert privacy.without_text(result, ()).order == ["group 1", "group 2", "group 3"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text("<>&\"'/=ab {}%", min_size=1).map(lambda text: f"<i>{text}."))
def test_users_text_stays_text(text):
    columns = [Column(text, lambda row: [row, Word(row), Link(row, text)])]
    passage = Use(before=text, match=text, after=text, document=text)
    inside = [Table(text, [text], columns), Passages(text, [passage]), Numbers([(text, text)])]
    page = html.fragment_fromstring(Html().blocks([Verdict(text), Section(text, inside)]), "div")
    assert not page.xpath("//i")
    assert page.text_content().count(text) == 12
    assert page.xpath("//a/@href") == [text]


def test_an_offer_is_left_out_where_there_is_no_page():
    note = Note(["Rare words are left out. ", Action("Include them", "")])
    assert plain(note.text) == "Rare words are left out."
    assert "Include" not in Html().blocks([note])


def test_downloads_of_one_title_are_joined():
    blocks = [
        Section("", [Download("Words", [TextWord(word=word)], {"group": group})])
        for group, word in ("ax", "by")
    ]
    assert downloads_of(blocks) == {
        "Words": [{"group": "a", "word": "x"}, {"group": "b", "word": "y"}]
    }
