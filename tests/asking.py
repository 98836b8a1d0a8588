import json

from embeddings.accounts.visibility import VisibleSubject
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.view import View
from embeddings.blocks import Verdict, plain
from embeddings.blocks.kinds import leaves
from embeddings.core.questions.subject import Subject
from tests.training import train


def answered(subject, name, **params):
    """An analysis's result after the trip through JSON that a kept one makes, and its blocks."""
    analysis = ANALYSES[name]
    subject = subject if isinstance(subject, Subject) else Subject(subject)
    question = analysis.params.parse(params)
    text = json.dumps(analysis.answer(subject, question).model_dump(), allow_nan=False)
    result = analysis.result.model_validate_json(text)
    return result, analysis.blocks(result, question, View(subject))


def ask(subject, name, **params):
    return answered(subject, name, **params)[0].model_dump(mode="json")


def verdict(subject, name, **params):
    blocks = leaves(answered(subject, name, **params)[1])
    return " ".join(plain(block.text) for block in blocks if isinstance(block, Verdict))


def trained(corpus, method, preset=None, **given):
    """A subject as the portal would make it."""
    return VisibleSubject(train(corpus, method, preset, **given)[0], corpus=corpus)
