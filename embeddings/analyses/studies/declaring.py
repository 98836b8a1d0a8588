"""What the declarations of the studies of one word have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from embeddings.analyses.shared.analysis import Analysis, P, R
from embeddings.core.questions.subject import Subject
from embeddings.core.studies.space import fitting_seconds


def _seconds(subject: Subject, params: object) -> float:
    if not getattr(params, "word", "") or subject.corpus is None:
        return 0.0
    return fitting_seconds(subject.corpus, subject.vectors.dim)


@dataclass(frozen=True, kw_only=True)
class StudyOfWord(Analysis[P, R]):
    needs: tuple[str, ...] = ("dense",)
    requires: tuple[tuple[str, ...], ...] = (("word",),)
    reads_corpus: bool = True
    seconds: Callable[[Subject, P], float] = _seconds
    quotes: bool = True
