"""What only the user can say about how a column is read. A page asks, and the library warns."""

from typing import NamedTuple

from embeddings.core.text.metadata import types
from embeddings.core.text.metadata.columns import Column


class Question(NamedTuple):
    column: str
    # The doubt, and what is done until it is settled.
    doubt: str
    # The label of each answer, by the type that gives it.
    answers: dict[str, str]

    def as_remark(self) -> str:
        choices = ", or ".join(self.answers)
        return (
            f"In “{self.column}”, {self.doubt}; set the column types to {self.column} = {choices}."
        )


def about(column: Column, chosen: str = "") -> list[Question]:
    """The answers keep the type that is already `chosen`."""
    doubts: dict[str, dict[str, str]] = {}
    if example := column.doubtful_number:
        taken = "decimals" if "." in example else "thousands"
        doubt = (
            f"the mark in {example} may be for decimals or for thousands, and is taken for {taken}"
        )
        labels = ["Decimals", "Thousands"][:: 1 if "." in example else -1]
        doubts[doubt] = dict(zip(types.NUMBERS, labels, strict=True))
    if column.kind == "date":
        doubts |= _about_dates(column)
    return [
        Question(column.name, doubt, {types.combined(chosen, k): v for k, v in answers.items()})
        for doubt, answers in doubts.items()
    ]


def _about_dates(column: Column) -> dict[str, dict[str, str]]:
    survey, doubts = column.survey, {}
    if example := survey.either_order:
        doubt = f"{example} may have its day or its month first, so only the years are used"
        doubts[doubt] = {"day-first": "Day first", "month-first": "Month first"}
    if example := survey.month_or_span:
        doubt = f"{example} may be a month or a span of years, so only its first year is used"
        doubts[doubt] = {"months": "A month", "spans": "A span of years"}
    if example := survey.any_century:
        doubt = f"no date gives its century, so {example} is taken to be in the 1900s"
        doubts[doubt] = {"from-1800": "The 1800s", "from-1900": "The 1900s"}
    if survey.style.buddhist and "buddhist" not in column.chosen_type:
        doubt = "the years look like those of the Buddhist era, so 543 is taken off them"
        doubts[doubt] = {"buddhist": "Buddhist era", "gregorian": "Leave them as they are"}
    return doubts
