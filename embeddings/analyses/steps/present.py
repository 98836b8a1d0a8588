"""Shows the step that was asked for."""

from embeddings import blocks
from embeddings.analyses.shared.view import View
from embeddings.analyses.steps import counting, learning
from embeddings.analyses.steps.result import StepsParams, StepsResult
from embeddings.core import wording

_STEPS = {
    "window": counting.window,
    "counts": counting.counts,
    "pmi": counting.pmi,
    "svd": counting.svd,
    "skipgram": learning.skipgram,
    "glove": learning.glove,
    "cosine": learning.cosine,
}


def present(result: StepsResult, params: StepsParams, view: View) -> list[blocks.Block]:
    method = (
        f"Pairs were counted within {wording.counted(params.window, 'word')} to each side, among "
        f"the words that occur at least {wording.counted(result.min_count, 'time')}."
    )
    grid = result.table
    cells: list[dict[str, str | float]] = [
        {"word": word, "context": context, "count": grid.counts[i][j], "ppmi": grid.ppmi[i][j]}
        for i, word in enumerate(grid.words)
        for j, context in enumerate(grid.contexts)
    ]
    shown = _STEPS[params.step](result, params, view)
    return [*shown[:1], blocks.Method(method), *shown[1:], blocks.Download("Table", cells)]
