"""Keeps the personal numbers and mail addresses in a vocabulary from those who may not read its
text.

Such a caller's analyses and downloads start from vectors in which each of those words has a
stand-in, such as `[hidden412]`. Every row stays in its place, so all numbers are the same as the
owner's. What was computed earlier from the real words is disguised as it is read.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from embeddings.core.text import personal
from embeddings.core.text.cleaning import masking
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors
from embeddings.models import VectorSet

StandIns = Mapping[str, str]
Worded = TypeVar("Worded", Corpus, Vectors)

_STAND_IN = re.compile(r"\[hidden\d+\]")
_WORD = re.compile(r"\+?\w(?:(?:[\w@.+'-]|(?<=\d),(?=\d))*\w)?")
# In a sentence, a short number before a noun is a count, as in “202 uses”.
_COUNT = re.compile(r"\d{1,3}(?:%| (?!and |or )[^\W\d])")
# Each entry lasts for as long as its original stays open.
_vectors: WeakKeyDictionary[Vectors, tuple[StandIns, Vectors]] = WeakKeyDictionary()
_corpora: WeakKeyDictionary[Corpus, tuple[StandIns, Corpus]] = WeakKeyDictionary()


def find_personal_rows(vectors: Vectors, corpus: Corpus | None) -> list[int]:
    """`corpus` is the text that the vectors were trained on, if it is here."""
    if corpus:
        parts = personal.parts_in(corpus)
    else:
        parts = personal.possible_parts(vectors.words) if vectors.training.method else set()
    # A continued run keeps its start's stand-ins. Named again by their rows, they stay distinct.
    parts |= set(filter(_STAND_IN.fullmatch, vectors.words))
    return personal.rows_among(vectors.words, parts)


def personal_rows(vector_set: VectorSet) -> list[int]:
    """A set that was stored without them is searched when they are first needed."""
    if vector_set.resample_of:
        return personal_rows(vector_set.resample_of)
    if vector_set.personal_rows is None and not vector_set.ready_made:
        vectors = copy(vector_set.open())
        vectors.training = vector_set.record
        rows = find_personal_rows(vectors, vector_set.corpus.open() if vector_set.corpus else None)
        VectorSet.objects.filter(id=vector_set.id).update(personal_rows=rows)
        vector_set.personal_rows = rows
    return vector_set.personal_rows or []


def _renamed(original: Worded, stand_ins: StandIns) -> Worded:
    renamed = copy(original)
    renamed.words = [stand_ins.get(word, word) for word in original.words]
    vars(renamed).pop("index", None)
    return renamed


def _disguise(vector_set: VectorSet) -> tuple[StandIns, Vectors]:
    real = vector_set.open()
    if real not in _vectors:
        stand_ins = {real.words[row]: f"[hidden{row + 1}]" for row in personal_rows(vector_set)}
        disguised = _renamed(real, stand_ins)
        if real.subwords:
            # A number could be spelt out again from the n-grams that only it has.
            others = [word for word in real.words if word not in stand_ins]
            disguised.subwords = real.subwords.only_of(others)
        _vectors[real] = stand_ins, disguised
    return _vectors[real]


def vectors_of(vector_set: VectorSet) -> Vectors:
    if not personal_rows(vector_set):
        return vector_set.open()
    if vector_set.resample_of:
        resample, original = vector_set.open(), vectors_of(vector_set.resample_of)
        resample.words, resample.index = original.words, original.index
        return resample
    return _disguise(vector_set)[1]


def stand_ins_of(vector_sets: Iterable[VectorSet]) -> StandIns:
    """Where several sets have a word, the first one's stand-in is used."""
    hiding = [each for each in vector_sets if not each.resample_of_id and personal_rows(each)]
    return {word: new for each in hiding[::-1] for word, new in _disguise(each)[0].items()}


def corpus_for(corpus: Corpus, vector_set: VectorSet) -> Corpus:
    """The corpus with that set's stand-ins, so that its tokens still find their vectors."""
    stand_ins = _disguise(vector_set)[0]
    if corpus not in _corpora or _corpora[corpus][0] is not stand_ins:
        _corpora[corpus] = stand_ins, _renamed(corpus, stand_ins)
    return _corpora[corpus][1]


def in_text(text: str, stand_ins: StandIns) -> str:
    """Disguise a word, or the words in a list or a sentence. A whole number or address is hidden
    even if it has no stand-in."""
    if text in stand_ins:
        return stand_ins[text]

    def disguised(match: re.Match[str]) -> str:
        word = match[0]
        if len(word) < 3 or _COUNT.match(text, match.start()):
            return word
        if word in stand_ins:
            return stand_ins[word]
        is_whole = any(stop - start == len(word) for start, stop, _, _ in masking.found(word))
        return "[hidden]" if is_whole else word

    return _WORD.sub(disguised, text)


def in_name(name: str) -> str:
    """A set is named after its corpus, which may be the part “from = ann@example.org”."""
    return masking.mask(name, Counter(), column="")


def in_data(value: Any, stand_ins: StandIns) -> Any:
    """Disguise every string among the values of JSON data."""
    match value:
        case str():
            return in_text(value, stand_ins)
        case list() | tuple():
            return [in_data(each, stand_ins) for each in value]
        case dict():
            return {name: in_data(each, stand_ins) for name, each in value.items()}
    return value
