"""The registry of methods, in the order that the training form offers them."""

from importlib import import_module

from embeddings.core.methods.method import Method

_MODULES = [
    "skipgram",
    "cbow",
    "fasttext",
    "glove",
    "elmo",
    "distilled",
    "ppmi_svd",
    "lsa",
    "ppmi",
    "counts",
]

METHODS: dict[str, Method] = {
    method.name: method
    for method in (import_module(f"{__name__}.{module}").METHOD for module in _MODULES)
}
