"""Chooses the sentence model, and gets its vectors for passages, words and word pieces."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import regex

from embeddings.core import pretrained, wording
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.reduction import mapped
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.tokenizers import UNSPACED, Normalizer
from embeddings.core.vector_parts.distilled import CONTINUES

_ENGLISH, _MULTILINGUAL = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"
_MOST_PIECES = 40_000
_BYTES_FOR_CAPITALS = 2**21
# A piece that goes on from another says less than a word does.
_CONTINUING_WEIGHT = 0.4
_UNSPACED = regex.compile(UNSPACED)
_SPACE_IN_UNSPACED = regex.compile(rf"(?<={UNSPACED}) (?={UNSPACED})")
# The marks of a word's start in SentencePiece and in byte-level BPE.
_STARTS = "▁Ġ"


def _is_english(corpus: Corpus) -> bool:
    """A text too short to have a known language is judged by its letters."""
    tokens = Counter[str]()
    for file in corpus.files:
        tokens[file.language] += file.tokens
    english, known = tokens["en"], tokens.total() - tokens[""]
    common = corpus.words[:1000]
    return english >= 0.9 * known and sum(map(str.isascii, common)) >= 0.9 * len(common)


def capitals_in(corpus: Corpus) -> dict[str, str]:
    """How the text usually writes each word that the reading lower-cased. To a model that knows
    capitals, the German Mutter is not mutter."""
    if not corpus.normalizer.lowercase:
        return {}
    count = len(corpus.anchors) - 1
    pieces = range(0, count, 1 + int(corpus.anchors[-1, 1]) // _BYTES_FOR_CAPITALS)
    text = " ".join(corpus.text_of(piece, piece + 1) for piece in pieces)
    usual: dict[str, str] = {}
    for written, _ in Counter(regex.findall(r"\w+", text)).most_common():
        usual.setdefault(written.lower(), written)
    return {word: written for word, written in usual.items() if written.istitle()}


@dataclass(frozen=True)
class Teacher:
    name: str
    source: str
    run: Run

    @classmethod
    def choose(cls, asked: str, corpus: Corpus, run: Run) -> "Teacher":
        name = asked if asked != "auto" else _ENGLISH if _is_english(corpus) else _MULTILINGUAL
        if (offered := run.sentence_models) is None:
            source = pretrained.by_name(pretrained.DEFAULT_SENTENCE_MODELS).get(name, name)
            return cls(PurePath(name).name, source, run)
        if name not in offered:
            way_out = (
                f"set the teacher to one of {wording.listed(list(offered))}"
                if offered
                else "train with another method"
            )
            raise InputError(
                f"This portal offers no teacher {name}; {way_out}, or ask the administrator "
                "to add it.",
                "teacher",
            )
        return cls(name, offered[name], run)

    def check(self, dim: int) -> None:
        """Load the model, and refuse it now if it cannot teach."""
        from embeddings.core.pretrained import whole_texts

        self.pieces_known()
        if dim > (own := whole_texts.dimension(self.source, self.run)):
            raise InputError(
                f"The teacher {self.name} has {own} dimensions; lower the dimension to that or "
                "less.",
                "dim",
            )

    def pieces_known(self) -> tuple[list[str], np.ndarray]:
        from embeddings.core.pretrained import whole_texts

        return whole_texts.word_pieces(self.source, self.run)

    def read(self, texts: Iterable[Sequence[str]], stage: str) -> np.ndarray:
        """A unit vector for each list of tokens."""
        from embeddings.core.pretrained import whole_texts

        joined = (" ".join(tokens).replace("_", " ").strip() or "_" for tokens in texts)
        written = [_SPACE_IN_UNSPACED.sub("", text) for text in joined]
        return whole_texts.encode(self.source, written, self.run, stage=stage).rows


def _script(letter: str) -> str:
    """Such as LATIN or CJK."""
    return unicodedata.name(letter, "").partition(" ")[0]


def usable_pieces(
    known: Sequence[str], normalizer: Normalizer, letters: set[str]
) -> dict[str, int]:
    """The teacher's pieces as the corpus's words would have them, each with its number among
    `known`. They come in the teacher's order, which is roughly from the commonest down."""
    marks_starts = not any(piece.startswith(CONTINUES) and piece[2:].isalpha() for piece in known)
    scripts = set(map(_script, letters))
    exact, variants = dict[str, int](), dict[str, int]()
    for number, piece in enumerate(known):
        text = piece.lstrip(_STARTS) if marks_starts else piece.removeprefix(CONTINUES)
        starts = (text != piece) == marks_starts
        if len(text) == 1:
            is_wanted = text in letters or (text.isalpha() and _script(text) in scripts)
        else:
            is_wanted = len(exact) < _MOST_PIECES and letters.issuperset(text.lower())
        if not (text and is_wanted):
            continue
        marks = [""] if starts else [CONTINUES]
        # Any letter can begin a word or go on in one. So can any piece of a script without spaces.
        loose = ["", CONTINUES] if len(text) == 1 or _UNSPACED.match(text) else marks
        if normalizer.lowercase:
            forms = [text.lower()]
        else:
            forms = [text, text.capitalize()] if starts or len(text) == 1 else [text]
        for mark in loose:
            for form in forms:
                (exact if mark in marks and form == text else variants).setdefault(
                    mark + form, number
                )
    return exact | {piece: number for piece, number in variants.items() if piece not in exact}


# The last pieces that were read. Resamples and sweeps ask for the same ones again.
_last_read: dict[tuple[str, tuple[str, ...]], np.ndarray] = {}


def piece_vectors(
    teacher: Teacher, corpus: Corpus, most_read: int
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The pieces, their vectors less the mean word's, and that mean. The teacher reads the
    commonest whole words among them. A linear map from its input table gives the rest."""
    from embeddings.core.pretrained import whole_texts

    known, inputs = teacher.pieces_known()
    own = set("".join(corpus.words).lower())
    letters = own | set("abcdefghijklmnopqrstuvwxyz0123456789'.,")
    pieces = usable_pieces(known, corpus.normalizer, letters)
    pieces |= _stand_ins(pieces, own)
    names = list(pieces)
    inputs = inputs[list(pieces.values())]
    inputs = unit(inputs - inputs.mean(axis=1, keepdims=True))
    starts = np.flatnonzero([not name.startswith(CONTINUES) for name in names])
    read = np.array(sorted(starts.tolist(), key=lambda n: len(names[n]) == 1)[:most_read])
    # The teacher reads a piece with the capitals that it knows it by.
    written = tuple(known[pieces[names[n]]].lstrip(_STARTS).removeprefix(CONTINUES) for n in read)
    key = whole_texts.fingerprint(teacher.source, teacher.run), written
    if key not in _last_read:
        _last_read.clear()
        _last_read[key] = teacher.read(([piece] for piece in written), "Reading the word pieces")
    rows = mapped(inputs, inputs[read], _last_read[key], 0.05)
    rows[read], mean = _last_read[key], _last_read[key].mean(axis=0)
    weights = np.full((len(names), 1), _CONTINUING_WEIGHT, np.float32)
    weights[starts] = 1
    return names, unit(rows - mean) * weights, mean


def _stand_ins(pieces: dict[str, int], letters: set[str]) -> dict[str, int]:
    """An accented letter that the teacher lacks is read as the plain one, as the teacher does."""
    found = {}
    for letter in sorted(letters | set(map(chr, range(0xC0, 0x180)))):
        plain = unicodedata.normalize("NFD", letter)[0]
        for mark in ("", CONTINUES):
            if mark + letter not in pieces and mark + plain in pieces:
                found[mark + letter] = pieces[mark + plain]
    return found
