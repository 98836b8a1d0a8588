"""Sums of words, such as `2*king - (man - woman) = queen`.

equation = sum ["=" word]
sum      = product, followed by more products. One with no sign in front of it is added.
product  = any signs, then {number "*"} atom {("*" or "/") number}
atom     = word, or "(" sum ")"
"""

import re
from collections import deque

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.questions.records import Missing
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup
from embeddings.core.words.sum_symbols import Symbol, symbols_of

_MOST_TERMS = 12
_LEAST_WEIGHT, _MOST_WEIGHT = 0.001, 1000

# A word as it was typed, or as it was found, with its weight. A negative weight subtracts.
Typed = tuple[float, str]
Term = tuple[float, lookup.Found]


class _Parser:
    def __init__(self, symbols: list[Symbol], field: str) -> None:
        self.rest, self.field = deque(symbols), field

    def refuse(self, message: str) -> InputError:
        return InputError(message, self.field)

    def kind(self, ahead: int = 0) -> str:
        return self.rest[ahead].kind if ahead < len(self.rest) else "end"

    def take(self, *kinds: str) -> Symbol | None:
        return self.rest.popleft() if self.kind() in kinds else None

    def equation(self) -> tuple[list[Typed], str]:
        terms = self.sum()
        if self.kind() == ")":
            raise self.refuse("A bracket closes that never opened; take it out.")
        expected = self.take("word", "number") if self.take("=") else None
        if self.rest:
            raise self.refuse("Only one word can follow “=”, as in king - man + woman = queen.")
        return terms, expected.text if expected and expected.text != "?" else ""

    def sum(self) -> list[Typed]:
        terms = self.product()
        while self.kind() not in ("end", ")", "="):
            terms += self.product()
        return terms

    def product(self) -> list[Typed]:
        weight = 1.0
        while sign := self.take("+", "-"):
            weight *= -1 if sign.kind == "-" else 1
        while self.kind() == "number" and self.kind(1) in ("*", "/", "("):
            weight *= self.number()
            if self.take("/"):
                weight /= self.number()
            self.take("*")
        if self.kind() == "number" and self.kind(1) in ("word", "number"):
            number, word = self.rest[0].text, self.rest[1].text
            raise self.refuse(f"Write {number}*{word} for a weight, or {number} + {word} to add.")
        terms = self.atom()
        while operator := self.take("*", "/"):
            weight *= self.number() ** (1 if operator.kind == "*" else -1)
        return [(weight * inner, word) for inner, word in terms]

    def atom(self) -> list[Typed]:
        if word := self.take("word", "number"):
            return [(1.0, word.text)]
        if not self.take("("):
            place = f"before “{self.rest[0].text}”" if self.rest else "at the end"
            raise self.refuse(f"A word is missing {place}; a sum looks like king - man + woman.")
        terms = self.sum()
        if not self.take(")"):
            raise self.refuse("A bracket opens and never closes; close it.")
        return terms

    def number(self) -> float:
        if not (symbol := self.take("number")):
            raise self.refuse("A word can be multiplied or divided only by a number, as in 2*king.")
        return self.checked(float(symbol.text.replace(",", ".")))

    def checked(self, weight: float) -> float:
        if not _LEAST_WEIGHT <= abs(weight) <= _MOST_WEIGHT:
            raise self.refuse(f"A weight should be from {_LEAST_WEIGHT} to {_MOST_WEIGHT:,}.")
        return weight


def parse_equation(vectors: Vectors, text: str, field: str = "sum") -> tuple[list[Typed], str]:
    """The weighted words with the brackets multiplied out, and the word after "=", if any."""
    if not (symbols := symbols_of(vectors, text, field)):
        return [], ""
    parser = _Parser(symbols, field)
    terms, expected = parser.equation()
    if len(terms) > _MOST_TERMS:
        raise InputError(f"A sum can have {_MOST_TERMS} words at most; leave some out.", field)
    return [(parser.checked(weight), word) for weight, word in terms], expected


def parse(vectors: Vectors, text: str, field: str = "sum") -> list[Typed]:
    """For a place where an expected word has no meaning, such as the axis of a map."""
    terms, expected = parse_equation(vectors, text, field)
    if expected:
        raise InputError(f"This takes only a sum; leave out “= {expected}”.", field)
    return terms


def split_hyphens(text: str, terms: list[Typed]) -> list[str]:
    """The hyphenated words that were read as subtractions, although other signs have spaces around
    them. Such a reading may not be what was meant, so the answer should point it out."""
    if not re.search(r"\s[-+−–—]|[-+−–—]\s", text):
        return []
    hyphenated = re.findall(r"[^\W\d]+(?:-[^\W\d]+)+", text)
    return [each for each in hyphenated if not any(each in word for _, word in terms)]


def look_up(vectors: Vectors, typed: list[Typed]) -> tuple[list[Term], list[Missing]]:
    """Returns the terms and the missing words. If any word is missing, there are no terms."""
    found, missing = lookup.find_each(vectors, *(word for _, word in typed))
    terms = [(weight, hit) for (weight, _), hit in zip(typed, found, strict=True) if hit]
    return [] if missing else terms, missing


def total(terms: list[Term], field: str = "sum") -> np.ndarray:
    """The weighted sum of the words' unit vectors."""
    vector = np.sum([weight * found.unit for weight, found in terms], axis=0)
    if np.linalg.norm(vector) < 1e-5:
        raise InputError(
            "These words cancel out and leave no direction; change one of them.", field
        )
    return np.asarray(vector)
