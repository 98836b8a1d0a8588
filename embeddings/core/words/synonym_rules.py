"""Pairs of synonyms as a question names them, and as the rules that Solr and Elasticsearch read."""

import re
from collections import defaultdict
from urllib.parse import quote, unquote

from embeddings.core.errors import InputError
from embeddings.core.text.stop_lists import stop_words
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.vectors import Vectors

Pair = tuple[str, str]

# The English stop filter of Solr, Elasticsearch and OpenSearch drops these words.
_ENGLISH_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be but by for if in into is it no not of on or such that the their "
        "then there these they this to was will with",
    )
)


def is_searchable(word: str) -> bool:
    """A search engine drops punctuation, and refuses a whole file if that leaves a term empty."""
    return any(map(str.isalnum, word))


def id_of(pair: Pair) -> str:
    """The two words with "=" between them. The signs that separate ids are percent-encoded."""
    return "=".join(re.sub(r"[%,=\s]", lambda sign: quote(sign[0]), word) for word in pair)


def pairs_in(ids: str) -> list[Pair]:
    pairs = []
    for id in filter(None, map(str.strip, re.split(r"[,\n]", ids))):
        words = [unquote(part.strip()) for part in id.split("=")]
        if len(words) != 2 or words[0] == words[1] or not all(map(is_searchable, words)):
            raise InputError(
                f"“{id[:60]}” is not a pair of two words; write each pair as in card=cards.",
                "accepted",
            )
        pairs.append((words[0], words[1]))
    return list(dict.fromkeys(pairs))


def _is_phrase(word: str, vectors: Vectors, training: TrainingRecord) -> bool:
    """Whether a "_" in the word joins a phrase. It may also be part of a name, as in err_503."""
    if vectors.normalizer is None:
        # Published vectors use it for phrases.
        return True
    is_one_token = vectors.normalizer.tokens(word) == [word]
    has_parts = all(part in vectors.index for part in word.split("_"))
    return bool(training.text_options.get("phrases")) and (has_parts or not is_one_token)


def _term(word: str, vectors: Vectors, training: TrainingRecord) -> str:
    if _is_phrase(word, vectors, training):
        word = word.replace("_", " ")
    return re.sub(r"[\\,]|=(?=>)|^#", r"\\\g<0>", " ".join(word.split()))


def fits_a_rule(word: str, vectors: Vectors, training: TrainingRecord) -> bool:
    """A stop filter takes its words out of the rules too, even out of a phrase. Elasticsearch then
    refuses the file or cuts the rule short, and in Solr the rule never matches."""
    language = vectors.normalizer and vectors.normalizer.language
    dropped = stop_words(language) if language and language != "en" else _ENGLISH_STOP_WORDS
    parts = re.split(r"[\s-]+", _term(word, vectors, training).lower())
    return is_searchable(word) and dropped.isdisjoint(parts)


def rules(
    pairs: list[Pair], both_ways: bool, vectors: Vectors, training: TrainingRecord
) -> list[str]:
    terms = [[_term(word, vectors, training) for word in pair] for pair in pairs]
    if both_ways:
        # One line for a word and all its candidates would make them synonyms of each other too.
        lines: dict[frozenset[str], str] = {}
        for pair in terms:
            lines.setdefault(frozenset(pair), ", ".join(pair))
        return list(lines.values())
    others = defaultdict(list)
    for word, other in terms:
        others[word].append(other)
    # A rule replaces its left side, so the word must be on the right too if it is to find itself.
    return [f"{word} => {', '.join([word, *own])}" for word, own in others.items()]
