import json

from embeddings import __version__
from embeddings.core.analysis import analysis_named
from embeddings.core.analysis.analysis import Subject
from embeddings.core.methods import METHODS
from tests.training import train


def ask(subject, name, **params):
    """An analysis's data, after the trip through JSON that a kept result makes."""
    analysis = analysis_named(name)
    subject = subject if isinstance(subject, Subject) else Subject(subject)
    data = analysis.compute(subject, analysis.params.parse(params))
    return json.loads(json.dumps(data, allow_nan=False))


def trained(corpus, method, preset=None, **given):
    """A subject as the portal would make it."""
    vectors, run = train(corpus, method, preset, **given)
    training = {
        "method": method,
        "params": METHODS[method].resolve(corpus, given, preset).model_dump(),
        "text_options": corpus.options.model_dump(),
        "tokens": corpus.tokens,
        "corpus_checksum": corpus.checksum,
        "curve": run.curve,
        "losses": run.epoch_losses,
        "version": __version__,
        **run.facts,
    }
    return Subject(vectors, training, corpus=corpus)
