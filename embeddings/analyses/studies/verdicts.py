"""How the studies word what they found."""

from embeddings.core import wording
from embeddings.core.studies.controls import LEVEL
from embeddings.core.studies.records import Compared, Tested, WordStudy

_SMALLEST_SHOWN = 0.0001


def basis(study: WordStudy) -> str:
    """What a finding rests on, as in "924 uses in 286 rows"."""
    uses, name = wording.counted(study.instances, "use"), study.unit
    if study.sampled_from:
        uses = f"a sample of {uses}"
    if name == "occurrence":
        return f"{uses}, taken as independent"
    noun = (name, None) if name in ("file", "row") else (f"unit (by {name})", f"units (by {name})")
    return f"{uses} in {wording.counted(study.units, *noun)}"


def p_number(p_value: float) -> str:
    return f"≤ {_SMALLEST_SHOWN}" if p_value <= _SMALLEST_SHOWN else f"{p_value:.2g}"


def p_text(p_value: float) -> str:
    return f"p {p_number(p_value)}" if p_value <= _SMALLEST_SHOWN else f"p = {p_number(p_value)}"


def floor_text(smallest_p: float) -> str:
    return f": no p-value could be under {smallest_p:.2g}" if smallest_p < 1 else ""


def beyond_controls(controls: int) -> str:
    """A corpus with very few words has no controls, and its test is against no difference."""
    return " more than those of words of similar frequency" if controls else ""


def _same_time(period: str) -> str:
    return f"the same {period} years" if period.isdecimal() else f"the same {period}"


def held_text(compared: Compared, subject: str = "The groups") -> str:
    if not compared.held_within:
        return ""
    return (
        f"{subject} come from different times, so each text was compared only with texts of "
        f"{_same_time(compared.held_within)}."
    )


def tied_text(compared: Compared) -> str:
    return (
        f"No two groups of “{compared.by}” have texts from {_same_time(compared.held_within)}, so "
        "a difference between them cannot be told from a change over time. Ask about time itself, "
        "or choose “Ignore the dates” (ignore_dates) to compare them all the same."
    )


class TestedWord(Compared, Tested, WordStudy):
    """A study of one word by one column."""

    def verdict(self, difference: str, detail: str) -> str:
        """`difference` is what was tested, as in "changed over time", and `detail` says how."""
        if self.tied_to_date:
            return tied_text(self)
        contexts = f"contexts of “{self.word}” {difference}"
        claim = (
            f"{contexts}{beyond_controls(self.controls)} ({p_text(self.p_value)}; {basis(self)})"
        )
        if self.smallest_p > LEVEL:
            floor = floor_text(self.smallest_p)
            said = f"With {basis(self)}, there are too few to test whether the {contexts}{floor}."
        elif self.p_value > LEVEL:
            said = f"No evidence that the {claim}."
        else:
            said = f"The {claim}{detail}."
        return f"{said} {held_text(self)}".strip()
