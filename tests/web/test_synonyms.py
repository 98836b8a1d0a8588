"""Candidates for synonyms, their evidence, and the file that a search engine reads."""

import html
import re

import numpy as np
import pytest
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from embeddings.core.questions.subject import Subject
from embeddings.core.vectors import Vectors
from embeddings.core.words import synonym_rules
from tests import data
from tests.asking import ask, trained


def on_a_circle(**degrees):
    angles = np.radians(list(degrees.values()))
    return Vectors(list(degrees), np.float32(np.column_stack([np.cos(angles), np.sin(angles)])))


def as_solr_reads(rule):
    """The terms on each side of a rule. A backslash takes the meaning from the next character."""
    if rule.startswith("#"):
        return []
    sides = [[""]]
    for piece in re.findall(r"\\.|=>|.", rule):
        if piece == "=>":
            sides.append([""])
        elif piece == ",":
            sides[-1].append("")
        else:
            sides[-1][-1] += piece[-1]
    return [[term.strip() for term in side] for side in sides]


def test_ranks_and_stability_worked_out_by_hand():
    vectors = on_a_circle(e=0, b=20, c=30, d=35, **{"!": 1})
    crowded = on_a_circle(e=0, b=90, c=1, **{f"x{n}": 2 + n for n in range(9)})
    runs = tuple(map(Subject, [vectors, crowded, on_a_circle(b=0, c=1)]))
    (entry,) = ask(Subject(vectors, others=runs), "synonyms", words="e", top=2)["words"]
    found = [
        [r[key] for key in ("word", "rank_back", "in_top", "runs")] for r in entry["candidates"]
    ]
    assert found == [["b", 4, 1, 2], ["c", 4, 2, 2]]
    suggested = ask(vectors, "synonyms", top=1)["words"]
    assert [(each["word"], each["candidates"][0]["word"]) for each in suggested] == [
        ("c", "d"),
        ("e", "b"),
    ]


def test_the_evidence_from_the_text(read):
    lines = ["reset pin today", "reset code today"] * 4 + ["pin code"] * 2 + ["pay the fee"] * 30
    corpus = read("\n".join([*lines, "pin", "pin"]), documents="line")
    subject = Subject(on_a_circle(pin=0, code=5, reset=90, today=100, the=120), corpus=corpus)
    (entry,) = ask(subject, "synonyms", words="pin", top=1)["words"]
    (row,) = entry["candidates"]
    assert (row["word"], row["contexts"], row["together"]) == ("code", ["reset", "today"], 2 / 6)
    assert (row["in_top"], row["accepted"]) == (None, False)


def test_the_rules_in_each_direction(read):
    subject = trained(read(data.ticket_table(600), phrases=True), "ppmi-svd", dim=4)
    accepted = "fee=exchange_rate, pin=code,pin=digits,code=pin,pin=code"
    both, one = (
        ask(subject, "synonyms", words="pin", accepted=accepted, direction=way)["rules"]
        for way in ("both", "one")
    )
    assert both == ["fee, exchange rate", "pin, code", "pin, digits"]
    assert one == ["fee => fee, exchange rate", "pin => pin, code, digits", "code => code, pin"]
    named = trained(read(data.ticket_table(200), tokenizer="technical", phrases=True), "ppmi")
    assert synonym_rules.rules([("err_503", "x")], True, named.vectors, named.training) == [
        "err_503, x"
    ]


WORDS = st.text("ab#,=>\\%2C \n", min_size=1, max_size=6).filter(synonym_rules.is_searchable)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(WORDS, min_size=2, max_size=2, unique=True))
def test_any_two_words_come_through_the_address_and_the_file(words):
    subject = Subject(on_a_circle(z=0))
    (pair,) = synonym_rules.pairs_in(synonym_rules.id_of(words))
    first, second = (" ".join(word.split()) for word in words)
    for both_ways, sides in {True: [[first, second]], False: [[first], [first, second]]}.items():
        (rule,) = synonym_rules.rules([pair], both_ways, subject.vectors, subject.training)
        assert as_solr_reads(rule) == sides


@pytest.mark.parametrize("accepted", ["pin", "pin=pin", "a=b=c", "pin=!"])
def test_a_bad_pair_is_refused(accepted):
    with pytest.raises(firth.InputError, match="card=cards"):
        ask(on_a_circle(a=0, b=1), "synonyms", accepted=accepted)


def test_no_stop_word_is_offered_or_written():
    vectors = on_a_circle(login=0, The=1, log_in=2, **{"sign-in": 3}, top_up=4, of=90, signin=5)
    found = ask(vectors, "synonyms", words="login of", accepted="login=of,login=signin")
    assert [[row["word"] for row in each["candidates"]] for each in found["words"]] == [
        ["top_up", "signin"],
        [],
    ]
    assert (found["rules"], found["dropped"]) == (["login, signin"], [["login", "of"]])
    suggested = {each["word"] for each in ask(vectors, "synonyms")["words"]}
    assert suggested
    assert suggested <= {"login", "top_up", "signin"}


def test_stop_words_are_those_of_the_texts_language(read):
    subject = trained(read("der hund und die katze will " * 9, language="de"), "ppmi")
    fits = [
        synonym_rules.fits_a_rule(word, subject.vectors, subject.training)
        for word in ("und", "hund", "not")
    ]
    assert fits == [False, True, True]


def test_the_library_trains_no_resamples_unasked():
    vectors = firth.Vectors(["e", "b"], [[1, 0], [1, 1]])
    with pytest.warns(UserWarning, match="Without `corpus`"):
        answer = firth.ask("synonyms", vectors, accepted=["e=b"])
    assert (answer.data["runs"], answer.data["rules"]) == (0, ["e, b"])


def test_ticks_outlast_their_question_and_download(world, owner):
    page = owner.get(f"{world.url}/synonyms/?words=apple saw").text
    assert "Opposites are neighbors too" in page
    boxes = re.findall(r'name="accepted" value="(.*?)"', page)
    query = {"words": "saw", "accepted": [boxes[0], boxes[-1]]}
    for client, base in ((owner, world.url), (Client(), world.shared_url)):
        page = client.get(f"{base}/synonyms/", query).text
        assert set(re.findall(r'value="([^"]*)" checked', page)) == set(query["accepted"])
        file = client.get(html.unescape(re.search(r'href="([^"]*synonyms.txt[^"]*)"', page)[1]))
        assert file.text == "".join(f"{id.replace('=', ', ')}\n" for id in query["accepted"])
    refused = owner.get(f"{world.url}/synonyms/", query | {"top": 0})
    assert f'name="accepted" value="{",".join(query["accepted"])}"' in refused.text
