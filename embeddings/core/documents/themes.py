"""Gives a corpus's passages named themes, and makes a person's edits to them."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.core import limits
from embeddings.core.documents import embedding
from embeddings.core.documents.clusters import Cells
from embeddings.core.documents.texts import Texts
from embeddings.core.errors import InputError
from embeddings.core.geometry import layouts
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.text import passages
from embeddings.core.text.metadata import categories
from embeddings.core.text.stop_lists import dropped_words
from embeddings.core.words import lookup

_WORDS, _WORDS_IN_NAME, _STEM = 8, 3, 7
_ARROW, _SPLIT = " => ", "split "
_HALVED_TEXTS, _FEWEST_HALVED, _FEWEST_TOKENS = 1500, 30, 4
_SIMILAR_HALVES = 10
# A text's second half is told from those of this many that are about as long.
_RIVALS = 20
# Coherence must be this far above chance, and this many standard errors.
_LEAST_COHERENCE, _STANDARD_ERRORS = 0.04, 2.5


@dataclass(frozen=True)
class Edit:
    """Without a `new` name, the theme is split. With another theme's name, the two are merged."""

    theme: str
    new: str = ""

    def __str__(self) -> str:
        return f"{self.theme}{_ARROW}{self.new}" if self.new else f"{_SPLIT}{self.theme}"

    @classmethod
    def parse(cls, line: str) -> "Edit":
        theme, arrow, new = " ".join(line.split()).partition(_ARROW)
        if arrow:
            return cls(theme, checked_name(new, "edits"))
        if not theme.startswith(_SPLIT):
            raise InputError(
                f"“{line[:60]}” is not an edit; write “old name => new name” or “split name”.",
                "edits",
            )
        return cls(theme.removeprefix(_SPLIT))


def edits_in(text: str) -> list[Edit]:
    return [Edit.parse(line) for line in text.splitlines() if line.strip()]


def checked_name(name: str, field: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= limits.QUERY_CHARACTERS or "=>" in name or "\0" in name:
        raise InputError(
            f"Give a name of up to {limits.QUERY_CHARACTERS} characters, without =>.", field
        )
    if name in categories.MISSING:
        raise InputError(f"“{name}” stands for a blank in a column; choose another name.", field)
    return name


class Describer:
    """Finds the words that set some passages apart from others."""

    def __init__(self, texts: Texts) -> None:
        self.has_word, corpus = texts.counts.sign(), texts.corpus
        self.words = corpus.words[: self.has_word.shape[1]]
        # In short texts a stop word such as "why" can mark a theme, but it makes a poor name.
        stop_words = dropped_words(corpus.normalizer, True, "")
        self.is_poor = np.array(
            [w in stop_words or not any(map(str.isalpha, w)) for w in self.words]
        )

    def counted(self, codes: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
        """How many passages of each group have each word, and the groups' sizes. A passage with
        the code -1 is in none."""
        members, sizes = np.flatnonzero(codes >= 0), np.bincount(codes[codes >= 0])
        cells = np.ones(len(members), np.float32), (codes[members], members)
        return sparse.csr_array(cells, (len(sizes), len(codes))) @ self.has_word, sizes

    def distinctive(
        self, counted: tuple[sparse.csr_array, np.ndarray], own: np.ndarray, among: np.ndarray
    ) -> list[str]:
        """`own` and `among` are masks of the counted groups.

        The score is p log(p / q), for the word's share p of the own passages and q of all. It is
        low for a word that is rare in the theme, and for one that is as common elsewhere.
        """
        counts, sizes = counted
        inside, size = own.astype(np.float32) @ counts, sizes[own].sum()
        p, q = inside / max(1, size), among.astype(np.float32) @ counts / sizes[among].sum()
        scores = p * np.log(p.clip(1e-12) / q.clip(1e-12))
        # A word of one passage says nothing about the others.
        scores[(inside < min(2, size)) | self.is_poor] = 0
        # Of "card" and "cards", or "transfer" and "transferred", one is enough.
        stems: dict[str, str] = {}
        for word in (self.words[n] for n in lookup.largest(scores, 2 * _WORDS) if scores[n] > 0):
            stems.setdefault(word.removesuffix("s")[:_STEM], word)
        return list(stems.values())[:_WORDS]

    def of_each(self, codes: np.ndarray) -> list[list[str]]:
        counted, groups = self.counted(codes), np.arange(codes.max() + 1)
        return [self.distinctive(counted, groups == n, groups >= 0) for n in groups]


def name_from(words: list[str], taken: Collection[str]) -> str:
    """The first words, or more of them if another theme has that name."""
    plain = ", ".join(words[:_WORDS_IN_NAME]) or "no distinctive word"
    longer = [", ".join(words[:n]) for n in range(_WORDS_IN_NAME + 1, len(words) + 1)]
    numbered = (f"{plain} {n}" for n in range(2, len(taken) + 3))
    keys = set(map(categories.key, [*taken, *categories.MISSING]))
    return next(name for name in (plain, *longer, *numbered) if categories.key(name) not in keys)


class Themes:
    """`of_cell` gives each cell's place in `names`. A name that was merged away has no cells."""

    def __init__(self, cells: Cells, count: int, describer: Describer, cell_of: np.ndarray) -> None:
        """`cell_of` has each passage's cell, or -1."""
        self.cells, self.describer, self.of_cell = cells, describer, cells.themes(count)
        counts, sizes = describer.counted(cell_of)
        counts.resize(len(self.of_cell), counts.shape[1])
        self._counted = counts, np.pad(sizes, (0, len(self.of_cell) - len(sizes)))
        self.names: list[str] = []
        # A document may have been moved to a theme before that was renamed or merged.
        self._former: dict[str, int] = {}
        for theme in range(self.of_cell.max() + 1):
            self._name(self.of_cell == theme, self.of_cell >= 0)

    def _name(self, own: np.ndarray, among: np.ndarray) -> None:
        words = self.describer.distinctive(self._counted, own, among)
        self.names.append(name_from(words, [*self.names, *self._former]))

    def find(self, name: str) -> int | None:
        """Names are compared as a column compares its values."""
        keys = list(map(categories.key, self.names))
        return keys.index(key) if (key := categories.key(name)) in keys else None

    def number_for(self, name: str) -> int:
        """The theme of that name, which is added if there is none."""
        for number in (self.find(name), self._former.get(categories.key(name))):
            if number is not None:
                return number
        self.names.append(name)
        return len(self.names) - 1

    def can_split(self, theme: int) -> bool:
        return bool(np.sum(self.of_cell == theme) > 1)

    def edit(self, edit: Edit, by_hand: Collection[str]) -> bool:
        """Returns whether it could be made. The larger part of a split theme keeps the name.
        `by_hand` are the names that documents were moved to, which may be of new themes."""
        theme = self.number_for(edit.theme) if edit.theme in by_hand else self.find(edit.theme)
        if theme is None or not (edit.new or self.can_split(theme)):
            return False
        own = self.of_cell == theme
        if not edit.new:
            cells = np.flatnonzero(own)
            halves = self.cells.halves(cells)
            smaller = np.bincount(halves, self._counted[1][cells]).argmin()
            self.of_cell[cells[halves == smaller]] = len(self.names)
            self._name(self.of_cell == len(self.names), own)
        elif (other := self.find(edit.new)) in (None, theme):
            self.names[theme], self._former[categories.key(edit.theme)] = edit.new, theme
        else:
            self.of_cell[own], self.names[theme] = other, ""
            self._former[categories.key(edit.theme)] = theme
            self._former |= {name: other for name, n in self._former.items() if n == theme}
        return True


def coherence(texts: Texts, numbers: np.ndarray) -> tuple[float | None, bool]:
    """How often the first half of a text foretells its own second half better than another text's.
    It is None if too few texts can be halved. Also returns whether there may be themes.

    Any vectors fall into clusters, even those of shuffled words, where each text goes with its most
    striking word. But only in a text with a theme does one part tell of the rest.
    """
    corpus, starts, stops = texts.corpus, texts.starts, texts.stops
    numbers = numbers[(stops - starts)[numbers] >= _FEWEST_TOKENS]
    chosen = passages.spread(numbers, _HALVED_TEXTS)
    distinct = dict.fromkeys(tuple(corpus.ids[starts[n] : stops[n]].tolist()) for n in chosen)
    tokens = [[corpus.words[id] for id in ids] for ids in sorted(distinct, key=len)]
    if len(tokens) < _FEWEST_HALVED:
        return None, True
    halves = [" ".join(half) for t in tokens for half in (t[: len(t) // 2], t[len(t) // 2 :])]
    rows = embedding.of_texts(texts.subject.vectors, halves).rows.reshape(len(tokens), 2, -1)
    if len(rows := rows[abs(rows).max(axis=2).min(axis=1) > 0]) < _FEWEST_HALVED:
        return None, True
    rows = unit(rows - rows.mean(axis=0))
    # The halves of a short text seldom repeat each other, so they need not be alike. The guess is
    # made from how the texts with the most similar first halves go on.
    similar = layouts.nearest(rows[:, 0], _SIMILAR_HALVES)[0]
    guesses, numbers = rows[similar, 1].mean(axis=1), np.arange(len(rows))
    rivals = (numbers - _RIVALS // 2).clip(0, len(rows) - _RIVALS - 1)[:, None] + range(_RIVALS + 1)
    cosines = guesses @ rows[:, 1].T
    wins = np.sign(cosines.diagonal()[:, None] - cosines[numbers[:, None], rivals])
    # A rival that went into the guess would win by its likeness to itself.
    is_used: np.ndarray = rivals[:, :, None] == similar[:, None]
    is_fair = (rivals != numbers[:, None]) & ~is_used.any(axis=2)
    leads = (wins * is_fair).sum(axis=1) / is_fair.sum(axis=1) / 2
    least = max(_LEAST_COHERENCE, _STANDARD_ERRORS * leads.std() / len(leads) ** 0.5)
    return float(0.5 + leads.mean()), bool(leads.mean() >= least)
