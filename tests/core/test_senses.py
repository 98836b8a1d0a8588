"""Senses, on vectors in which they are planted."""

import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import firth
from embeddings.analyses import senses as atoms
from embeddings.analyses.registry import ANALYSES
from embeddings.core import pretrained
from embeddings.core.errors import InputError, Stopped
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions import privacy
from embeddings.core.run import Run
from embeddings.core.senses import history, induction, reading
from tests import planted_senses
from tests.data import TOPICS


def speeches(**options):
    return pd.read_csv(io.StringIO(planted_senses.table(**options)))


def corpus_of(table):
    return firth.read(table, text_column="text")


@pytest.fixture(scope="module")
def vectors():
    return firth.train(corpus_of(speeches()), "ppmi-svd", dim=8)


@pytest.fixture
def asked(vectors, monkeypatch):
    read, table = planted_senses.plant(monkeypatch), speeches()
    own = corpus_of(table)

    def ask(word, corpus=own, **params):
        return firth.ask("contextual", vectors, corpus, word=word, model="planted", **params)

    is_tool = (table["date"] >= "1900") & (table.index % 2 == 1)
    return SimpleNamespace(about=ask, read=read, corpus=own, is_tool=is_tool.to_numpy())


def blobs(*sizes):
    rng = np.random.default_rng(0)
    centres = np.repeat(6 * np.eye(len(sizes), 32), sizes, axis=0) + rng.normal(size=32)
    return unit(centres + 0.7 * rng.normal(size=centres.shape)).astype(np.float32)


@pytest.mark.parametrize("sizes", [(300,), (200, 12), (100, 60, 30, 20)])
def test_the_number_of_senses_is_the_number_planted(sizes):
    labels = induction.induce(blobs(*sizes), []).labels
    assert sorted(np.bincount(labels)) == sorted(sizes)


def test_a_continuum_is_one_sense():
    rng = np.random.default_rng(0)
    along = rng.uniform(-0.6, 0.6, (400, 1)) * rng.normal(size=32)
    rows = unit(rng.normal(size=32) + along + 0.7 * rng.normal(size=(400, 32)))
    assert not induction.induce(rows, []).labels.any()


def test_one_document_one_place_or_one_repeated_sentence_is_no_sense():
    rows, is_odd = blobs(200, 30), np.arange(230) >= 200
    for trait in (np.where(is_odd, 500, np.arange(230)), np.where(is_odd, 0, -1)):
        found = induction.induce(rows, [trait])
        assert (found.labels.any(), found.set_aside) == (False, 1)
    assert induction.induce(rows, [np.arange(230) % 7]).labels.any()
    rows[200:] = rows[200]
    assert not induction.induce(rows, []).labels.any()


def test_a_sense_is_named_dated_and_cited(asked):
    answer = asked.about("crane", period="10")
    bird, tool = answer.data["senses"]
    assert set(tool["words"]) <= set(TOPICS["tools"])
    assert (answer.column == tool["name"]).tolist() == asked.is_tool.tolist()
    assert "was gained between the 1890s and the 1900s, going from 0% " in answer.data["sentence"]
    assert (bird["share"], tool["uses"]) == (0.75, 30)
    first = tool["first"]
    assert "1901" in first["citation"]
    assert (first["before"][:4], first["after"].count("."), first["after"][-1]) == ("The ", 1, ".")
    shares = answer.tables["Shares"].set_index(["sense", "group"]).loc[tool["name"]]
    # Each speech has one use, so the interval of a share of 0 is Wilson's for 10 observations.
    assert shares.loc["1850s", ["share", "high"]].tolist() == pytest.approx([0, 0.2775], abs=1e-4)
    assert shares.loc["1930s", "share"] == 0.5


def test_groups_and_a_word_of_one_sense(asked):
    assert "has a share from 0% (" in asked.about("bank", by="party").data["sentence"]
    assert "no evidence that their shares differ" in asked.about("bank").data["sentence"]
    assert "has one sense" in asked.about("stone").data["sentence"]
    assert "too few to tell" in asked.about("stone", where="date < 1850").data["sentence"]
    assert asked.about("crane", where="date = 1850").data["found"] == 1
    assert asked.about("zzz*").data["found"] == 0


def test_forms_and_phrases_are_read_as_one_word(asked):
    table = speeches()
    table.loc[::3, "text"] = table["text"].str.replace("stone", "Stones")
    found = asked.about("stone*", corpus_of(table)).data
    assert (len(found["senses"]), len(found["forms"])) == (1, 2)
    assert {use["match"] for use in found["passages"]} == {"stone", "Stones"}
    table["text"] = table["text"].str.replace("crane", "crane fly")
    assert len(asked.about("crane fly", corpus_of(table)).data["senses"]) == 2


def test_a_sample_is_even_over_periods_and_its_shares_are_of_all_uses(asked):
    table = speeches()
    late = speeches(rows=480, seed=1).query("date >= '1900'")
    found = asked.about("crane", corpus_of(pd.concat([table, late])), occurrences=120, period="10")
    assert set(found.table["group"].value_counts()) == {10}
    # 150 of the 360 uses are tools, but only a quarter of the sample would be.
    assert found.data["senses"][1]["share"] == pytest.approx(150 / 360, abs=0.08)
    assert (found.column == "not read").sum() == 240


def test_uses_within_one_text_are_not_independent_evidence():
    periods, units = np.repeat([0, 1], 200), np.arange(400) // 40
    has_sense = units == 9
    assert history.turn_of(has_sense, periods, np.arange(400)).p_value < 0.001
    assert history.turn_of(has_sense, periods, units).p_value > 0.2
    assert history.turn_of(has_sense, periods, periods) is None


def test_edits_rename_merge_split_and_move(asked):
    plain = asked.about("crane")
    bird, tool = (sense["name"] for sense in plain.data["senses"])
    renamed = asked.about("crane", edits=[f"{bird} => bird", f"{tool} => tool: big", "gone => x"])
    assert (renamed.column == "tool: big").tolist() == asked.is_tool.tolist()
    assert renamed.data["skipped"] == ["gone => x"]
    merged = asked.about("crane", edits=[renamed.data["edits"], "tool: big => Bird"])
    assert set(merged.column) == {"bird"}
    parted = asked.about("crane", edits=[merged.data["edits"], "split bird"])
    assert (parted.column != "bird").tolist() == asked.is_tool.tolist()
    # Moving two tools out of the one sense takes the other tools along.
    moves = [f"{id} => hoist" for id in plain.table["id"][asked.is_tool][:2]]
    alone = asked.about("crane", edits=["bird: " + plain.table["id"][0], *moves])
    assert (alone.column == "hoist").tolist() == asked.is_tool.tolist()
    # An example stays where it was put, whatever the model thinks.
    odd = asked.about(
        "crane", edits=[renamed.data["edits"], f"{plain.table['id'][0]} => tool: big"]
    )
    assert (odd.column == "tool: big").tolist() == [True, *asked.is_tool[1:]]


def test_edits_hold_after_files_are_added_and_outside_the_filter(asked):
    ids = asked.about("crane").table["id"]
    examples = {"bird": list(ids[:3]), "tool": list(ids[asked.is_tool][:3]), "lost": ["0" * 8]}
    grown = corpus_of(pd.concat([speeches(seed=1), speeches()]))
    found = asked.about("crane", grown, edits=examples, occurrences=240)
    assert (found.column == "tool").tolist() == asked.is_tool.tolist() * 2
    assert (found.data["skipped"], "lost: 00000000" in found.data["edits"]) == (["lost"], True)
    late = asked.about("crane", edits=examples, where="date >= 1940")
    assert late.column.value_counts().to_dict() == {"bird": 10, "tool": 10}
    for edits, message in (("bird: 00000000", "None of these examples"), ("bird", "not an edit")):
        with pytest.raises(InputError, match=message):
            asked.about("crane", edits=edits)


def test_no_use_is_read_twice_even_after_a_cancelled_run(asked, monkeypatch):
    monkeypatch.setattr(reading, "_USES_IN_A_PART", 50)
    subject, analysis = asked.about("zzz")._subject, ANALYSES["contextual"]

    def cancel(run):
        if asked.read:
            raise Stopped

    run = Run(cancel, cache=subject.corpus.folder / "cache")
    with pytest.raises(Stopped):
        analysis.answer(subject, analysis.params(word="crane"), run)
    first = asked.about("crane", occurrences=80)
    asked.about("crane", by="party")
    assert len(asked.read) == 120
    assert asked.about("crane", occurrences=80).data == first.data


def test_the_model_follows_the_language():
    names = list(pretrained.by_name(pretrained.DEFAULT_CONTEXT_MODELS))
    assert pretrained.suiting("en", names) == "bert-base-uncased"
    assert pretrained.suiting("ru", names) == "bert-base-multilingual-cased"
    assert pretrained.suiting("en", [*names, "xl-lexeme"]) == "xl-lexeme"


def test_a_change_of_meaning_is_told_from_a_change_of_topic(asked, vectors):
    words = ["bank", "stone", "crane", "zzz"]
    answer = firth.ask(
        "changes", vectors, asked.corpus, by="date", period="1900", words=words, model="planted"
    )
    rows = answer.table.set_index("word")
    assert rows["change"].to_dict() == {"crane": "meaning", "stone": "topic", "bank": "none"}
    assert rows["score"].idxmax() == rows.index[0] == "crane"
    assert "was gained" in rows["detail"]["crane"]
    assert (answer.data["too_rare"], answer.data["controls"]) == (["zzz"], 24)
    hidden = privacy.without_text(answer._result, vectors._core.index)
    assert [row.detail for row in hidden.words] == [""] * 3
    quick = firth.ask("changes", vectors, asked.corpus, by="date", period="1900", words=words)
    assert set(quick.table["word"]) == set(words[:3])
    unlisted = firth.ask("changes", vectors, asked.corpus, by="date", model="planted").table
    assert unlisted.query("change == 'meaning'")["word"].tolist() == ["crane"]


def test_a_shift_of_senses_is_usual_where_other_words_shift_as_far(asked, vectors, monkeypatch):
    from embeddings.core.pretrained import encoders

    planted, table = encoders.in_context, speeches()
    table.loc[table["date"] >= "1900", "text"] = table["text"].str.replace("The ", "The new ")

    def with_shifts(source, occurrences, run, **options):
        """From 1900 on, each of the other words has moved in a direction of its own."""
        layers, rows, pieces = planted(source, occurrences, run, **options)
        for row, (text, start, stop) in zip(rows[1], occurrences, strict=True):
            if " new " in text and (word := text[start:stop]) != "crane":
                row += 1.5 * np.random.default_rng(list(word.encode())).normal(size=len(row))
        return layers, rows, pieces

    monkeypatch.setattr(encoders, "in_context", with_shifts)
    question = {"by": "date", "period": "1900", "words": ["crane"], "model": "planted"}
    answer = firth.ask("changes", vectors, corpus_of(table), **question)
    (row,) = answer.data["words"]
    assert (row["change"], "was gained" in row["detail"]) == ("usual", True)
    assert "none differs in meaning by date more than other words do" in answer.data["sentence"]
    assert "have shifted, but by no more than is usual" in answer.data["sentence"]


def test_atoms_are_learned_once_for_a_set(vectors, monkeypatch):
    first = firth.ask("senses", vectors, word="crane", senses=2).data
    monkeypatch.setattr(atoms.sparse_coding, "learn", None)
    assert firth.ask("senses", vectors, word="crane", senses=2).data == first
    with pytest.raises(TypeError):
        firth.ask("senses", vectors, word="crane", senses=3)


@pytest.mark.parametrize(("shared", "expected"), [(0, "Layer 12"), (10, "Layer 10")])
def test_senses_are_not_sought_in_a_layer_whose_uses_all_point_one_way(shared, expected):
    layers = ["Static", "With positions", *(f"Layer {number}" for number in range(1, 13))]
    vectors = np.random.default_rng(0).normal(size=(14, 30, 16))
    vectors[-1] += shared
    part = reading.Part(layers, vectors, [None] * 30, [])
    assert layers[reading.Reading([(part, row) for row in range(30)]).sense_layer] == expected
