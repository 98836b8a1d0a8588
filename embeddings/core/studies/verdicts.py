"""How the studies word what they found."""

from embeddings.core import wording
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import LEVEL

_SMALLEST_SHOWN = 0.0001


def basis(data: Data) -> str:
    """What a finding rests on, as in "924 uses in 286 rows"."""
    uses, name = wording.counted(data["instances"], "use"), data["unit"]
    if name == "occurrence":
        return f"{uses}, taken as independent"
    noun = (name, None) if name in ("file", "row") else (f"unit (by {name})", f"units (by {name})")
    return f"{uses} in {wording.counted(data['units'], *noun)}"


def p_number(p_value: float) -> str:
    return f"≤ {_SMALLEST_SHOWN}" if p_value <= _SMALLEST_SHOWN else f"{p_value:.2g}"


def p_text(row: Row) -> str:
    number = p_number(row["p_value"])
    return f"p {number}" if number.startswith("≤") else f"p = {number}"


def floor_text(smallest_p: float) -> str:
    return f": no p-value could be under {smallest_p:.2g}" if smallest_p < 1 else ""


def rate_text(per_million: float) -> str:
    return f"{per_million:,.0f}" if per_million >= 10 else f"{per_million:.2g}"


def period_name(label: str) -> str:
    """A period's label as it stands in a sentence."""
    return f"the {label}" if label.endswith("0s") or label.startswith("week") else label


def period_start(label: str) -> str:
    return period_name(label.removeprefix("from ").partition("–")[0])


def beyond_controls(row: Row) -> str:
    """A corpus with very few words has no controls, and its test is against no difference."""
    return " more than those of words of like frequency" if row["controls"] else ""


def date_facts(comparison: Comparison) -> Row:
    """`held_within` is the period within which texts were compared, or "" if dates were ignored."""
    date = comparison.date
    return {
        "held_within": date.period if date else "",
        "tied_to_date": date is not None and not date.is_mixed(comparison.groups),
    }


def _same_time(period: str) -> str:
    return f"the same {period} years" if period.isdecimal() else f"the same {period}"


def held_text(row: Row, subject: str = "The groups") -> str:
    if not row["held_within"]:
        return ""
    return (
        f"{subject} come from different times, so each text was compared only with texts of "
        f"{_same_time(row['held_within'])}."
    )


def tied_text(row: Row, by: str) -> str:
    return (
        f"No two groups of “{by}” have texts from {_same_time(row['held_within'])}, so a "
        "difference between them cannot be told from a change over time. Ask about time itself, "
        "or choose “Ignore the dates” (ignore_dates) to compare them all the same."
    )


def of_word(data: Data, difference: str, detail: str) -> str:
    """The answer of one word's study. `difference` is what was tested, as in "changed over time",
    and `detail` says how, if it did."""
    contexts = f"the contexts of “{data['word']}” {difference}"
    if data["tied_to_date"]:
        return tied_text(data, data["by"])
    claim = f"{contexts}{beyond_controls(data)} ({p_text(data)}; {basis(data)})"
    if data["smallest_p"] > LEVEL:
        floor = floor_text(data["smallest_p"])
        verdict = f"With {basis(data)}, there are too few to test whether {contexts}{floor}."
    elif data["p_value"] > LEVEL:
        verdict = f"No evidence that {claim}."
    else:
        verdict = f"T{claim[1:]}{detail}."
    return f"{verdict} {held_text(data)}".strip()
