"""For each tab, a question that the made-up topic text can answer."""

from urllib.parse import urlencode

from embeddings.analyses.registry import ANALYSES

_QUESTIONS = {
    "why": {"a": "apple", "b": "pear"},
    "similarity": {"words": "apple pear plum wren"},
    "analogies": {"sum": "apple - pear + wren", "expected": "crow"},
    "projection": {"method": "tsne", "find": "plum", "clusters": 3},
    "senses": {"senses": 2},
    "contextual": {"occurrences": 4, "model": "own"},
    "sentences": {"first": "an apple of the nile", "second": "pear, plum and heron"},
    "search": {"query": "apple and pear"},
    "documents": {"documents": 40, "clusters": 4},
    "synonyms": {"words": "apple saw", "accepted": "apple=pear"},
    "bias": {"preset": "own", "x": "apple pear", "y": "saw file", "a": "plum", "b": "drill"},
    "direction": {"pairs": "apple saw\npear file"},
    "scores": {"high": "apple pear", "low": "saw file"},
    "debias": {"pairs": "apple saw\npear file"},
    **{name: {"word": "the", "words": "apple"} for name in ("groups", "timeline")},
    **{name: {"word": "the"} for name in ("regression", "uses")},
    "changes": {"least": 20},
    "steps": {"step": "skipgram", "update": 50},
    "theory": {"least": 5},
}


def question(tab, other=""):
    """`other` is the id of a second vector set."""
    usual = {"others": other, "word": "apple"}
    taken = {
        name: value for name, value in usual.items() if name in ANALYSES[tab].params.model_fields
    }
    return urlencode(taken | _QUESTIONS.get(tab, {}))
