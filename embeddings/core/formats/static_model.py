"""A distilled set as a folder that sentence-transformers and model2vec load without Firth.

Both take the mean of a row for each token, and scale it to length 1. So the work is in the
tokenizer: its normalizer cuts a text into Firth's words and puts a space on each side of each one,
its added tokens are the pairs, and WordPiece splits the words that have no row.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import regex

from embeddings.core import limits
from embeddings.core.formats.zipping import streamed
from embeddings.core.text import orthography, special_words, tokenizers
from embeddings.core.text.tokenizers import UNSPACED, Normalizer
from embeddings.core.vector_parts.distilled import CONTINUES
from embeddings.core.vectors import Vectors, dense

_UNKNOWN = "[UNK]"
_UNSPACED = regex.compile(UNSPACED)
_MODULES = [("", "StaticEmbedding"), ("1_Normalize", "Normalize")]


def _replace(pattern: str, content: str) -> dict[str, Any]:
    # The library's regular expressions write a character's code in another way.
    pattern = re.sub(r"\\u(\w{4})|\\U(\w{8})", lambda code: rf"\x{{{code[1] or code[2]}}}", pattern)
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _characters(normalizer: Normalizer) -> Iterator[dict[str, Any]]:
    """The steps of `Normalizer.normalize`."""
    by_content = defaultdict[str, str](str)
    for code, content in normalizer.typography.items():
        by_content[content or ""] += rf"\u{code:04x}"
    yield from (_replace(f"[{codes}]", content) for content, codes in by_content.items())
    yield {"type": "NFC" if normalizer.tokenizer == "whitespace" else "NFKC"}
    if normalizer.respells_persian:
        yield from (_replace(chr(a), chr(b)) for a, b in orthography.PERSIAN_LETTERS.items())
    if normalizer.language_rules:
        yield _replace(orthography.TATWEEL, "")
    if normalizer.lowercase:
        if normalizer.has_dotless_i:
            yield _replace("I", "ı")
        yield from (_replace("İ", "i"), _replace(r"(?<=\p{L})Σ(?!\p{L})", "ς"))
        yield {"type": "Lowercase"}


def _words(normalizer: Normalizer, stop_words: frozenset[str]) -> Iterator[dict[str, Any]]:
    """The steps of `Normalizer.split`. They leave a space on each side of every word."""
    whole = normalizer.kept_whole
    if normalizer.web_addresses == "drop":
        yield _replace(special_words.ADDRESS.pattern, " ")
    if normalizer.separators and normalizer.web_addresses != "whole":
        yield _replace(f"[{re.escape(normalizer.separators)}]", " ")
    if normalizer.language_rules and (elided := orthography.elisions(normalizer.language)):
        # Only the apostrophe is replaced, so the match begins anew before it.
        yield _replace(elided.pattern.replace("['’])+", r")\K'"), " ")
    # There is no dictionary here to find these scripts' words, so they too are added tokens.
    yield _replace(rf"(?={UNSPACED})|(?<={UNSPACED})(?![\p{{M}}ー々])", " ")
    word = tokenizers.word_pattern(normalizer.tokenizer, normalizer.language_rules)
    word = f"{whole.pattern}|{word}" if whole else word
    yield {"type": "Prepend", "prepend": " "}
    yield _replace(rf"(?>\A|{word})\K(?:(?!{word})[\s\S])*", "  ")
    yield _replace(r"\A | \z", "")
    if stop_words:
        yield _replace(f" (?:{'|'.join(map(re.escape, sorted(stop_words)))}) ", "")


def _table(vectors: Vectors) -> tuple[dict[str, int], list[str], np.ndarray]:
    """The vocabulary, those of its entries that are several words, and their rows."""
    more, rows = vectors.distilled, dense(vectors.rows)
    assert more
    entries: dict[str, np.ndarray] = {_UNKNOWN: np.zeros(vectors.dim)}
    entries |= zip(more.pieces, more.piece_rows, strict=True)
    are_phrases = vectors.training.text_options.get("phrases")
    words = [word.replace("_", " ") if are_phrases else word for word in vectors.words]
    entries |= zip(words, rows, strict=True)
    for first, second, row in zip(*more.pair_words, more.pair_rows, strict=True):
        entries[f"{words[first]} {words[second]}"] = rows[first] + rows[second] + row
    of_unspaced = [word for word in words if len(word) > 1 and _UNSPACED.search(word)]
    several = [*(entry for entry in entries if " " in entry), *of_unspaced]
    vocabulary = {entry: number for number, entry in enumerate(entries)}
    return vocabulary, several, np.array(list(entries.values()), np.float32)


def files(vectors: Vectors) -> dict[str, bytes]:
    from safetensors.numpy import save

    vocabulary, several, rows = _table(vectors)
    normalizer = vectors.normalizer or Normalizer("words", lowercase=False)
    steps = [*_characters(normalizer), *_words(normalizer, vectors.stop_words)]
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "special"), False)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [
            {"id": vocabulary[entry], "content": entry, "normalized": True, **plain}
            for entry in sorted(set(several), key=vocabulary.__getitem__)
        ],
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {
            "type": "WordPiece",
            "unk_token": _UNKNOWN,
            "continuing_subword_prefix": CONTINUES,
            "max_input_chars_per_word": limits.TOKEN_CHARACTERS,
            "vocab": vocabulary,
        },
    }
    described = {
        "tokenizer.json": tokenizer,
        # Without the last of these, model2vec would read only a long text's start.
        "config.json": {"model_type": "model2vec", "normalize": True, "max_length": None},
        "modules.json": [
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for n, (path, kind) in enumerate(_MODULES)
        ],
    }
    written = {name: json.dumps(content).encode() for name, content in described.items()}
    return written | {"model.safetensors": save({"embeddings": rows})}


def write(vectors: Vectors) -> Iterator[bytes]:
    return streamed((name, [content]) for name, content in files(vectors).items())


def losses(vectors: Vectors) -> list[str]:
    """Sentences on the ways of reading text that the tokenizer cannot follow."""
    normalizer = vectors.normalizer or Normalizer("words", lowercase=False)
    lacking = {
        "replace words by their lemmas": normalizer.lemmas,
        "make your replacements": normalizer.replacements,
        "find words by a dictionary in a script without spaces": any(
            map(_UNSPACED.search, vectors.words[:1000])
        ),
        "keep Hebrew acronyms whole": any("\u05f4" in word for word in vectors.words),
        "choose between a phrase and a pair as Firth does": (
            vectors.training.text_options.get("phrases") and vectors.training.facts.get("pairs")
        ),
    }
    if not (steps := [step for step, applies in lacking.items() if applies]):
        return []
    return [
        f"The exported tokenizer cannot {' or '.join(steps)}, so where that matters a text's "
        "vector differs from Firth's."
    ]
