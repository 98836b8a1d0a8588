"""Gives every document a theme, and describes the themes."""

import json
from collections.abc import Callable

import numpy as np
from scipy import sparse

from embeddings.analyses.documents import mapping
from embeddings.analyses.documents.result import (
    BroaderTheme,
    DocumentsParams,
    DocumentsResult,
    Kept,
    Theme,
    ThemedPassage,
)
from embeddings.analyses.shared.texts import ModelReading
from embeddings.analyses.studies import group_means
from embeddings.core import caching, limits, pretrained
from embeddings.core.documents import clusters, texts, themes
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.differences import false_discovery_rates
from embeddings.core.studies import design
from embeddings.core.studies.controls import on_one_thread
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.columns import Column

# Gives the vectors of the passages with some numbers.
Rows = Callable[[np.ndarray], np.ndarray]

# A theme's centre, and the passages that are shown for it, come from this many.
_DESCRIBED, _SHOWN = 400, 3
_MOST_UNNESTED, _MOST_GROUPS_UNASKED = 8, 12


def _grouping(corpus: Corpus, params: DocumentsParams) -> design.Grouping | None:
    found = group_means.grouping_for(corpus, params)
    if params.by or params.period:
        return found
    if not found or found.by == params.by_hand:
        return None
    return found if found.is_ordered or len(found.labels) <= _MOST_GROUPS_UNASKED else None


def check(subject: Subject, params: DocumentsParams) -> None:
    texts.require_passages(subject)
    texts.check_encoder(subject, params.model)
    corpus = texts.corpus_of(subject)
    if params.label and params.label not in texts.ordered_columns(corpus):
        texts.column_of(corpus, params.label, "label")
    themes.edits_in(params.edits)
    if (
        params.by_hand
        and len(corpus.metadata.column(params.by_hand, "by_hand").labels) > limits.THEMES
    ):
        raise InputError(f"Choose a column with {limits.THEMES} values at most.", "by_hand")
    group_means.check(corpus, params)


def seconds(subject: Subject, params: DocumentsParams) -> float:
    documents = subject.corpus.documents if subject.corpus else 0
    layout = 4e-7 * min(params.documents, documents) ** 2
    return 2 + texts.seconds(subject, params.model) + layout + documents * 1e-5


def _cells_of(cells: clusters.Cells, rows: Rows, known: np.ndarray, run: Run) -> np.ndarray:
    predictor, found = cells.predictor(), []
    run.begin("Giving each document its theme")
    batches = texts.in_batches(known)
    for each in run.in_order(lambda batch: predictor.scores(rows(batch)).argmax(axis=1), batches):
        found.append(each)
        run.report(len(found) / len(batches))
    return np.concatenate(found)


def _cells(
    result: DocumentsResult,
    params: DocumentsParams,
    documents: texts.Texts,
    rows: Rows,
    known: np.ndarray,
) -> tuple[clusters.Cells, np.ndarray]:
    """The cells and each passage's, or -1. They are cached, since no edit of the themes changes
    them. This also tells the result whether there are themes, and how many."""
    sample = rows(texts.sample_of(known, clusters.SAMPLE))

    def make() -> caching.Arrays:
        documents.run.begin("Finding themes")
        cells = clusters.Cells.of(sample, params.clusters)
        coherence, has_themes = (None, True) if params.model else themes.coherence(documents, known)
        suggested = cells.suggested(limits.THEMES) if has_themes else 1
        cell_of = np.full(len(documents), -1)
        cell_of[known] = _cells_of(cells, rows, known, documents.run)
        facts = np.array([json.dumps([coherence, has_themes, suggested])])
        return vars(cells) | {"cell_of": cell_of, "facts": facts}

    kept = dict(documents.kept("cells", make, sample, known, params.clusters, params.model))
    result.coherence, result.has_themes, result.suggested = json.loads(kept.pop("facts")[0])
    cell_of = kept.pop("cell_of")
    return clusters.Cells(**kept), cell_of


def _move(found: themes.Themes, codes: np.ndarray, documents: texts.Texts, column: Column) -> int:
    """Put the documents that have a value in this column into the themes that it names. Returns how
    many those are."""
    numbers = np.array([*map(found.number_for, column.labels), -1])
    chosen = numbers[column.codes][documents.documents]
    is_moved = (chosen >= 0) & (codes >= 0)
    codes[is_moved] = chosen[is_moved]
    return len(np.unique(documents.documents[is_moved]))


def _counted(firsts: np.ndarray, seconds: np.ndarray, size: int) -> sparse.csr_array:
    """How often each pair of numbers occurs."""
    return sparse.csr_array((np.ones(len(firsts)), (firsts, seconds)), (size, seconds.max() + 1))


def _commonest(counts: sparse.csr_array) -> np.ndarray:
    """Each row's column with the most, or the first of those. It is -1 for an empty row."""
    cells = counts.tocoo()
    order = np.lexsort((-cells.col, cells.data))
    commonest = np.full(counts.shape[0], -1)
    commonest[cells.row[order]] = cells.col[order]
    return commonest


def _shown(documents: texts.Texts, ranked: np.ndarray, cluster: int) -> list[ThemedPassage]:
    """The first few that differ."""
    shown: dict[str, ThemedPassage] = {}
    for number in ranked[: 10 * _SHOWN].tolist():
        passage = ThemedPassage.of(**mapping.described(documents, number), cluster=cluster)
        shown.setdefault(passage.text.casefold(), passage)
        if len(shown) == _SHOWN:
            break
    return list(shown.values())


def _describe(
    result: DocumentsResult,
    found: themes.Themes,
    documents: texts.Texts,
    rows: Rows,
    codes: np.ndarray,
) -> np.ndarray:
    """Give the result its themes. Returns each passage's, counting from the largest down."""
    sizes = np.bincount(codes[codes >= 0], minlength=len(found.names))
    order = np.argsort(-sizes, kind="stable")
    codes, centres = np.append(order.argsort(), -1)[codes], []
    for place, words in enumerate(found.describer.of_each(codes)):
        members, theme = passages.spread(np.flatnonzero(codes == place), _DESCRIBED), order[place]
        centres.append(centre := unit((own := rows(members)).mean(axis=0)))
        ranked = members[np.argsort(-(own @ centre), kind="stable")]
        result.clusters.append(
            Theme(
                cluster=place + 1,
                name=found.names[theme],
                size=sizes[theme],
                share=sizes[theme] / sizes.sum(),
                words=words,
                typical=_shown(documents, ranked, place + 1),
                fringe=_shown(documents, ranked[_SHOWN:][::-1], place + 1),
                can_split=found.can_split(theme),
            )
        )
    if (count := len(centres)) > _MOST_UNNESTED:
        sizes = sizes[order[:count]]
        branches = clusters.cut(np.array(centres), sizes, round(count**0.5))
        branches = np.argsort(-np.bincount(branches, sizes), kind="stable").argsort()[branches]
        shares = np.bincount(branches, sizes) / sizes.sum()
        for words, share in zip(
            found.describer.of_each(np.append(branches, -1)[codes]), shares, strict=True
        ):
            name = themes.name_from(words, [each.name for each in result.broader])
            result.broader.append(BroaderTheme(name=name, share=share))
        for each, branch in zip(result.clusters, branches.tolist(), strict=True):
            each.broader = branch + 1
    return codes


def _compare_groups(
    result: DocumentsResult, corpus: Corpus, params: DocumentsParams, counts: sparse.csr_array
) -> None:
    """`counts` has each document's passages in each theme. A long document is shared among them."""
    if len(result.clusters) < 2 or not (grouping := _grouping(corpus, params)):
        return
    totals, by_theme = counts.sum(axis=1), counts.T.tocsr()
    groups = group_means.Groups(grouping, design.units_for(corpus, params, grouping), totals > 0)
    if not len(groups.kept):
        return
    result.by_group, tested = groups.described, []
    for place, theme in enumerate(result.clusters):
        shares = by_theme[[place]].toarray()[0] / totals.clip(1)
        theme.groups, p_value = groups.means(shares, are_shares=True)
        if p_value is not None:
            tested.append((theme, p_value))
    for (theme, _), rate in zip(tested, false_discovery_rates([p for _, p in tested]), strict=True):
        theme.q_value = rate


@on_one_thread
def compute(subject: Subject, params: DocumentsParams, run: Run) -> DocumentsResult:
    """Products of matrices run on one thread each, since their last digits depend on how many."""
    documents, corpus = texts.Texts(subject, run), texts.corpus_of(subject)
    is_selected = design.selected(corpus, params.where)
    selected = np.flatnonzero(is_selected[documents.documents])
    rows: Rows = documents.rows.__getitem__
    known, reading = selected[documents.has_vector[selected]], None
    if params.model:
        encoded = documents.encoded_by(pretrained.source_of(params.model, subject.models.sentence))
        rows, known, reading = encoded.rows.__getitem__, selected, ModelReading(**encoded.reading)
    result = DocumentsResult(
        total=len(selected),
        empty=len(selected) - len(known),
        cut=len(selected) > is_selected.sum(),
        reading=reading,
    )
    if not len(known):
        return result

    cells, cell_of = _cells(result, params, documents, rows, known)
    run.begin("Describing the themes")
    count = params.clusters or result.suggested
    found = themes.Themes(cells, count, themes.Describer(documents), cell_of)
    moves = corpus.metadata.column(params.by_hand, "by_hand") if params.by_hand else None
    for edit in themes.edits_in(params.edits):
        if not found.edit(edit, moves.labels if moves else ()):
            result.skipped.append(str(edit))
    codes = np.append(found.of_cell, -1)[cell_of]
    if moves:
        result.moved = _move(found, codes, documents, moves)
    codes = _describe(result, found, documents, rows, codes)
    counts = _counted(documents.documents[known], codes[known], corpus.documents)
    of_document = zip((_commonest(counts) + 1).tolist(), is_selected.tolist(), strict=True)
    result.themes = [number if is_kept else None for number, is_kept in of_document]
    _compare_groups(result, corpus, params, counts)

    of_cell = _commonest(_counted(cell_of[known], codes[known], len(cells.sizes))).clip(0)
    predictor = cells.predictor([result.clusters[place].name for place in of_cell])
    dots, columns, purities = mapping.draw(result, params, documents, rows, known, codes + 1)
    result.kept = Kept(
        dots=dots, predictor=None if params.model else predictor, columns=columns, purities=purities
    )
    return result
