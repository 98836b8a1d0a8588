"""A bad value is explained in Firth's words, and not in the validator's."""

import json
from uuid import UUID

import pytest
from ninja import Schema
from ninja.errors import ValidationError as ApiError
from pydantic import ValidationError

from embeddings.api import errors
from embeddings.core.methods import METHODS
from embeddings.core.params import InvalidParams
from project.environment import Env


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"dim": "many"}, "Dimension should be a whole number."),
        ({"dim": 2.5}, "Dimension should be a whole number."),
        ({"dim": 0}, "Dimension should be at least 1."),
        ({"min_count": 10**10}, "Minimum count should be at most 1,000,000,000."),
        ({"rate": "0,5"}, "should be a number, such as 0.5."),
        ({"rate": "nan"}, "should be a finite number."),
        ({"rate": 0}, "should be more than 0."),
        ({"engine": "fast"}, "Engine should be 'auto', 'compiled' or 'torch'."),
        ({"start_from": 3}, "Start from should be text."),
        ({"start_from": "a" * 1001}, "Start from should have at most 1,000 characters."),
        ({"start_from": "\0"}, "This holds a null character; take it out."),
    ],
)
def test_a_parameter(given, message):
    with pytest.raises(InvalidParams) as refusal:
        METHODS["skipgram"].params.parse(given)
    assert str(refusal.value).endswith(message)


def test_the_api_names_the_value_and_not_its_place_or_type():
    class Body(Schema):
        name: str
        ids: list[UUID]
        input: str | list[str]

    with pytest.raises(ValidationError) as refusal:
        Body.model_validate({"ids": ["x"], "input": [3]})
    response = errors.explain(None, ApiError(refusal.value.errors()))
    assert json.loads(response.content)["error"]["fields"] == {
        "name": "name should be given.",
        "ids": "ids should be an id, as Firth gave it.",
        "input": "input should be text.",
    }


def test_an_environment_variable(monkeypatch):
    monkeypatch.setenv("FIRTH_QUOTA_MB", "2 GB")
    with pytest.raises(SystemExit, match="FIRTH_QUOTA_MB should be a whole number"):
        Env().int("FIRTH_QUOTA_MB", 1)
