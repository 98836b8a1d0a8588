"""A word's senses as named groups of examples, and a person's edits to them.

Every use goes to the group whose mean is nearest. Firth's own clusters are turned into examples
too, so renaming one moves no use. Written out, the groups need only the examples' text, and so
hold for a corpus that has grown.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from embeddings.core.documents.themes import Edit, checked_name, name_from
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.senses import induction
from embeddings.core.senses.sentences import ID, Context
from embeddings.core.text.metadata import categories

# The first line of written senses is this and the word.
HEADING = "# Senses of "
_GROUP = re.compile(rf"(.+):\s*({ID}(?:[\s,]+{ID})*),?")
MOST_SENSES = 30
_EXAMPLES, _NAMING_WORDS = 16, 8
# A use that is moved joins a group of its new sense, unless it is this much less like that group
# than like the one that it was in. It then begins a group, and draws only uses that are like it.
_LESS_ALIKE = 0.08
# A use is sure if its lead over any other sense is this share of the usual lead, or more.
_SURE_LEAD = 0.6


@dataclass
class Group:
    """Several groups with one name are one sense."""

    name: str
    ids: list[str]

    def __str__(self) -> str:
        return f"{self.name}: {' '.join(self.ids)}"


def parse(text: str) -> tuple[list[Group], list[Edit]]:
    groups, edits = [], []
    for line in map(str.strip, text.splitlines()):
        if not line or line.startswith(HEADING):
            continue
        if " => " not in line and (group := _GROUP.fullmatch(line)):
            groups.append(Group(checked_name(group[1], "edits"), re.findall(ID, group[2])))
        elif " => " in line or line.startswith("split "):
            edits.append(Edit.parse(line))
        else:
            raise InputError(
                f"“{line[:60]}” is not an edit; write “name: id id”, “old name => new name”, "
                "“id => name” or “split name”.",
                "edits",
            )
    return groups, edits


def ids_in(text: str) -> set[str]:
    groups, edits = parse(text)
    moved = {edit.theme for edit in edits if re.fullmatch(ID, edit.theme)}
    return moved.union(*(group.ids for group in groups))


@dataclass(frozen=True)
class Assigned:
    names: list[str]
    # For each use: its place in `names`, its cosine with its group, and whether that is clear.
    senses: np.ndarray
    fits: np.ndarray
    is_sure: np.ndarray


class Inventory:
    def __init__(
        self, rows: np.ndarray, contexts: Sequence[Context], stop_words: Collection[str]
    ) -> None:
        """`rows` and `contexts` have an entry for each use."""
        self.rows, self.contexts, self.stop_words = rows, contexts, stop_words
        self.ids = [context.id for context in contexts]
        self._row_of = {id: number for number, id in reversed(list(enumerate(self.ids)))}
        self.groups: list[Group] = []

    def written(self, word: str) -> str:
        return "\n".join([HEADING + " ".join(word.split()), *map(str, self.groups)])

    def _rows_of(self, group: Group) -> list[int]:
        return [self._row_of[id] for id in group.ids if id in self._row_of]

    @property
    def _present(self) -> list[Group]:
        return [group for group in self.groups if self._rows_of(group)]

    @property
    def absent(self) -> list[str]:
        """The senses of which no example is in this text."""
        present = {group.name for group in self._present}
        return list(dict.fromkeys(g.name for g in self.groups if g.name not in present))

    def _named(self, name: str) -> list[Group]:
        """Names are compared as a column compares its values."""
        return [each for each in self.groups if categories.key(each.name) == categories.key(name)]

    def add(self, group: Group) -> None:
        name = next((each.name for each in self._named(group.name)), group.name)
        self.groups.append(Group(name, list(group.ids)))

    def assigned(self) -> Assigned:
        if not (groups := self._present):
            raise InputError(
                "None of these examples is a use of this word in this text; clear the edits, or "
                "choose the word and the corpus that they were made for.",
                "edits",
            )
        names = list(dict.fromkeys(group.name for group in groups))
        means = unit(np.array([self.rows[self._rows_of(group)].mean(axis=0) for group in groups]))
        by_group, cosines = self.rows @ means.T, np.full((len(self.rows), len(names) + 1), -1.0)
        given = {id: names.index(group.name) for group in groups for id in group.ids}
        for number, group in enumerate(groups):
            own = cosines[:, names.index(group.name)]
            np.maximum(own, by_group[:, number], out=own)
        chosen = np.array([given.get(id, -1) for id in self.ids])
        senses = np.where(chosen >= 0, chosen, cosines[:, :-1].argmax(axis=1))
        fits = cosines[np.arange(len(senses)), senses]
        leads = fits - np.sort(cosines, axis=1)[:, -2]
        is_sure = chosen >= 0
        for sense in np.unique(senses):
            own = senses == sense
            is_sure[own] |= leads[own] >= _SURE_LEAD * np.median(leads[own])
        return Assigned(names, senses, fits, is_sure)

    def words_of(self, is_inside: np.ndarray, is_rival: np.ndarray) -> list[str]:
        """The words that are near many of some uses, and few rivals. The nearest count most."""

        def shares(is_chosen: np.ndarray) -> tuple[Counter[str], dict[str, float]]:
            counts, weights = Counter[str](), dict[str, float]()
            contexts = {self.ids[n]: self.contexts[n] for n in np.flatnonzero(is_chosen).tolist()}
            for context in contexts.values():
                places = [*enumerate(context.before[::-1], 1), *enumerate(context.after, 1)]
                near = {w: n for n, w in sorted(places, reverse=True) if w not in context.own}
                counts.update(near.keys())
                for word, distance in near.items():
                    weights[word] = weights.get(word, 0) + distance**-0.5 / len(contexts)
            return counts, weights

        (counts, own), (_, rivals) = shares(is_inside), shares(is_rival)
        # Most languages have no word of one letter that would make a name.
        scores = {
            word: share * np.log((share + 0.01) / (rivals.get(word, 0) + 0.01))
            for word, share in own.items()
            if word not in self.stop_words
            and word.isalpha()
            and not (word.isascii() and not word[1:])
        }
        ranked = sorted(scores, key=lambda word: (counts[word] < 2, -scores[word]))
        return [word for word in ranked if scores[word] > 0][:_NAMING_WORDS]

    def _examples(self, is_inside: np.ndarray) -> list[str]:
        """Uses whose mean is close to that of the whole cluster, and that are not at its edge."""
        numbers = np.array(sorted({self._row_of[self.ids[n]] for n in np.flatnonzero(is_inside)}))
        centre = self.rows[numbers].mean(axis=0)
        fits = self.rows[numbers] @ centre
        numbers = numbers[fits >= np.quantile(fits, 0.3, method="lower")]
        rows, total, chosen = self.rows[numbers], np.zeros_like(centre), list[int]()
        for count in range(1, min(_EXAMPLES, len(numbers)) + 1):
            gains = rows @ (count * centre - total)
            gains[chosen] = -np.inf
            chosen.append(best := int(gains.argmax()))
            total += rows[best]
        return [self.ids[number] for number in numbers[chosen]]

    def _new_group(self, is_inside: np.ndarray, is_rival: np.ndarray) -> Group:
        taken = [group.name for group in self.groups]
        return Group(
            name_from(self.words_of(is_inside, is_rival), taken), self._examples(is_inside)
        )

    def add_clusters(self, labels: np.ndarray) -> None:
        """A use with the label -1 is in none."""
        sizes = np.bincount(labels[labels >= 0])
        for label in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
            self.groups.append(self._new_group(labels == label, (labels != label) & (labels >= 0)))

    def edit(self, edit: Edit) -> bool:
        """Returns whether it could be made."""
        if edit.new and edit.theme in self._row_of:
            self._move(edit.theme, edit.new)
        elif not (groups := self._named(edit.theme)):
            return False
        elif edit.new:
            others = (each.name for each in self._named(edit.new) if each not in groups)
            name = next(others, edit.new)
            for group in groups:
                group.name = name
        elif not self._split(groups[0].name):
            return False
        if len({group.name for group in self.groups}) > MOST_SENSES:
            raise InputError(f"A word can have {MOST_SENSES} senses; merge some.", "edits")
        return True

    def _move(self, id: str, name: str) -> None:
        def likeness(group: Group) -> float:
            return float(self.rows[self._rows_of(group)].mean(axis=0) @ self.rows[self._row_of[id]])

        for group in self.groups:
            group.ids = [each for each in group.ids if each != id]
        targets = [group for group in self._named(name) if self._rows_of(group)]
        name = next((group.name for group in self._named(name)), name)
        self.groups = [group for group in self.groups if group.ids]
        nearest = max(targets, key=likeness, default=None)
        if nearest and likeness(nearest) > max(map(likeness, self._present)) - _LESS_ALIKE:
            nearest.ids.append(id)
        else:
            self.groups.append(Group(name, [id]))

    def _split(self, name: str) -> bool:
        """The larger half keeps the name. Each example stays one, in the half that it fell in."""
        if name not in (assigned := self.assigned()).names:
            return False
        is_inside = assigned.senses == assigned.names.index(name)
        if len({self.ids[n] for n in np.flatnonzero(is_inside)}) < 2:
            return False
        halves = np.full(len(self.rows), -1)
        halves[is_inside] = induction.halves(self.rows[is_inside])
        if not halves.max():
            return False
        larger = Group(name, self._examples(halves == 0))
        smaller = self._new_group(halves == 1, halves == 0)
        for id in (id for group in self._named(name) for id in group.ids):
            half = smaller if id in self._row_of and halves[self._row_of[id]] else larger
            if id not in half.ids:
                half.ids.append(id)
        self.groups = [*(each for each in self.groups if each.name != name), larger, smaller]
        return True
