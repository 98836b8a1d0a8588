from embeddings.access import Grant
from embeddings.core import limits
from embeddings.core.analysis.analysis import Data
from embeddings.core.analysis.stability import ANALYSIS, RunsParams, StabilityParams
from embeddings.models import Job
from embeddings.pages.page import Context, Page


def present(data: Data, params: StabilityParams, grant: Grant) -> Context:
    jobs = grant.vector_set.jobs.filter(kind=Job.Kind.RESAMPLE).defer("curve")
    pending = jobs.active().count()
    room = limits.STABILITY_RUNS - data["runs"] - pending
    runs = min(RunsParams().runs, room)
    return {
        "pending": pending,
        "planned": pending + data["runs"],
        "failed": jobs.filter(status=Job.Status.FAILED).first(),
        "room": room,
        "offered": runs,
        "seconds": runs * grant.vector_set.training.get("seconds", 0),
    }


PAGE = Page(
    ANALYSIS,
    "Stability",
    "Neighbors depend on the seed and on which texts happened to be in the corpus. Training again "
    "on resampled text shows which of them you can count on.",
    tables=lambda data: {"Neighbors": data["neighbors"] + data["others"]},
    present=present,
)
