"""How did the contexts of a word, and its frequency, change over time?"""

import numpy as np

from embeddings.core import wording
from embeddings.analyses.direction import pairs_in
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.params import param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import bands, design, frequency, sample, uses, verdicts
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import LEVEL, on_one_thread
from embeddings.core.studies.design import Grouping
from embeddings.core.studies.sample import Sample
from embeddings.core.text.corpus import Corpus
from embeddings.core.words import lookup

_MOST_SERIES = 8
_MAPPED_NEIGHBORS, _MOST_MAPPED = 3, 40
# The words that mark each side of a turning point are picked from among its nearest.
_SIDE_WORDS, _AMONG_NEAREST = 5, 15


class TimelineParams(design.StudyParams, design.OfWord):
    words: str = word_param("Cosines with", "Other words, with commas.")
    axis: str = word_param("Along an axis", "A pair such as she-he, or several.")
    split: str = param("", "Split by", "", max_length=1000)
    top: int = top_param(6)


def _groupings(corpus: Corpus, params: TimelineParams) -> tuple[Grouping, Grouping | None]:
    by = params.by or design.default_date(corpus)
    if corpus.metadata_to_count_by.column(by, "by").kind == "category":
        raise InputError(f"“{by}” holds no dates or numbers; choose another, or use Groups.", "by")
    periods = design.grouping_for(corpus, params, by)
    if not params.split:
        return periods, None
    return periods, Grouping.of(corpus, params.split, "", params.where, _MOST_SERIES, "split")


def check(subject: Subject, params: TimelineParams) -> None:
    if params.word or subject.corpus:
        corpus = corpus_of(subject)
        design.Units.of(
            corpus.metadata_to_count_by, params.unit, [_groupings(corpus, params)[0].by]
        )
        uses.check(subject, params.word)
        sample.chosen_words(subject, params.words)
        pairs_in(subject.vectors, params.axis, "axis")


def _periods(
    found: Sample,
    periods: Grouping,
    within: np.ndarray,
    targets: dict[str, np.ndarray],
    usual: list[list[Row]],
    top: int,
) -> list[Row]:
    """`within` says which documents count, and `usual` has the bands of the targets."""
    codes = np.where(within, found.comparison.groups, -1)
    size, corpus = len(periods.labels) + 1, found.space.corpus
    tokens = np.bincount(codes + 1, corpus.sizes, size)[1:]
    counts = np.bincount(codes[found.everywhere.documents] + 1, minlength=size)[1:]
    of_use = codes[found.uses.documents]
    return [
        {"label": label, "where": periods.conditions[n], "tokens": int(tokens[n])}
        | {"per_million": float(1e6 * counts[n] / tokens[n]) if tokens[n] else None}
        | bands.with_bands(found.summary(of_use == n, targets, top), usual[n])
        for n, label in enumerate(periods.labels)
    ]


def _turning_point(found: Sample, periods: Grouping, test: Row) -> Row | None:
    """The cut only describes the change. Its p-value is that of the word's one test."""
    if test["share"] is None:
        return None
    first = found.clearest_cut()
    later, space = periods.of_document[found.uses.documents] >= first, found.space
    if later.all() or not later.any():
        return None
    before, after = (space.cosines(found.adjusted[side].mean(axis=0)) for side in (~later, later))

    def gained(ours: np.ndarray, theirs: np.ndarray) -> list[str]:
        nearest = sorted(found.nearest(ours, _AMONG_NEAREST), key=lambda n: theirs[n] - ours[n])
        return [space.word_at(n) for n in nearest[:_SIDE_WORDS] if ours[n] > theirs[n]]

    sides = {"before": gained(before, after), "after": gained(after, before)}
    p_values = {key: test[key] for key in ("p_value", "smallest_p")}
    return {"label": periods.labels[first], **sides, **p_values}


def _frequency(found: Sample) -> Row | None:
    """Periods are given by their numbers. None if only one has any text."""
    texts = frequency.Texts.of(found.space.corpus, found.comparison)
    if not texts.has_halves:
        return None
    counts = texts.counts_of_uses(found.everywhere)
    (trend,), burst = texts.trends(counts), texts.burst(counts)
    return trend | {
        "trend": trend["trend"] if trend["p_value"] <= LEVEL else "",
        "later_from": texts.middle,
        "burst": burst if burst and burst["p_value"] <= LEVEL else None,
        "in_one_text": float(counts.max() / counts.sum()),
    }


def _path(found: Sample, rows: list[Row], codes: np.ndarray) -> Row:
    """The periods and their nearest words, on the plane in which the periods differ most."""
    if len(shown := [n for n, row in enumerate(rows) if row["enough"]]) < 3:
        return {"periods": [], "words": []}
    space = found.space
    means = unit(np.array([found.adjusted[codes == n].mean(axis=0) for n in shown]))
    # Periods with few uses are mostly noise, so they have less say in the plane.
    weights = np.sqrt([rows[n]["instances"] for n in shown])
    centre = weights @ means / weights.sum()
    plane = np.linalg.svd((means - centre) * weights[:, None], full_matrices=False)[2][:2]
    plane = np.vstack([plane, np.zeros_like(plane)])[:2]
    plane[0] *= np.sign((means[-1] - means[0]) @ plane[0]) or 1
    nearest = [found.nearest(space.cosines(mean), _MAPPED_NEIGHBORS) for mean in means]
    places = list(dict.fromkeys(n for rank in zip(*nearest, strict=True) for n in rank))[
        :_MOST_MAPPED
    ]

    def placed(vectors: np.ndarray) -> list[Row]:
        return [{"x": x, "y": y} for x, y in ((vectors - centre) @ plane.T).round(4).tolist()]

    return {
        "periods": [
            {key: rows[n][key] for key in ("label", "where")} | place
            for n, place in zip(shown, placed(means), strict=True)
        ],
        "words": [
            {"word": space.word_at(n)} | place
            for n, place in zip(places, placed(unit(space.rows[places])), strict=True)
        ],
    }


def _change_sentence(data: Data) -> str:
    turn, labels = data["turning_point"], [row["label"] for row in data["periods"]]
    difference, detail = "changed over time", ""
    if len(labels) == 2:
        difference = f"changed after the start of {verdicts.period_start(labels[1])}"
    elif turn:
        detail = f", most clearly at the start of {verdicts.period_start(turn['label'])}"
    if turn and turn["before"] and turn["after"]:
        before, after = (wording.listed(turn[side][:2]) for side in ("before", "after"))
        detail += f": before, they were nearer to {before}, and from then on to {after}"
    return verdicts.of_word(data, difference, detail)


def _frequency_sentence(data: Data) -> str:
    if not (found := data["frequency"]):
        return ""
    names = [verdicts.period_name(row["label"]) for row in data["periods"]]
    burst, is_new = found["burst"], found["trend"] == "new" and len(names) > 2
    if burst and not (is_new and burst["last"] == len(names) - 1):
        first, last = names[burst["first"]], names[burst["last"]]
        when = f"in {first}" if first == last else f"from {first} to {last}"
        inside, outside = (verdicts.rate_text(burst[key]) for key in ("inside", "outside"))
        return (
            f"Its use peaked {when}, at {inside} per million tokens against {outside} at other "
            f"times ({verdicts.p_text(burst)})."
        )
    if is_new:
        return f"It is new, and first occurs in {names[found['first_period']]}."
    if found["trend"]:
        earlier, later = (verdicts.rate_text(found[key]) for key in ("earlier", "later"))
        start = verdicts.period_start(data["periods"][found["later_from"]]["label"])
        return (
            f"Its use {'fell' if found['trend'] == 'fell' else 'rose'} from {earlier} per million "
            f"tokens before {start} to {later} from then on ({verdicts.p_text(found)})."
        )
    if found["in_one_text"] > 0.5 and data["instances"] >= sample.FEWEST_USES:
        return f"One text holds {found['in_one_text']:.0%} of its uses."
    return ""


def _sentence(data: Data) -> str:
    return f"{_change_sentence(data)} {_frequency_sentence(data)}".strip()


@on_one_thread
def compute(subject: Subject, params: TimelineParams, run: Run) -> Data:
    if not params.word:
        return {"periods": [], "series": []}
    corpus = subject.require_corpus()
    periods, split = _groupings(corpus, params)
    units = design.Units.of(corpus.metadata_to_count_by, params.unit, [periods.by])
    comparison = Comparison.of(corpus, periods, units, params)
    found = Sample.of(subject, params.word, params.window, comparison, run)
    space, codes = found.space, periods.of_document[found.uses.documents]
    chosen = sample.chosen_words(subject, params.words)
    pairs, absent = pairs_in(subject.vectors, params.axis, "axis")
    targets = {each.word: space.target(each) for each in chosen.found}
    if pairs:
        differences = [unit(space.target(a) - space.target(b)) for a, b in pairs]
        name = ", ".join(f"{a.word}–{b.word}" for a, b in pairs)
        targets[name] = unit(np.sum(differences, axis=0))
    run.begin("Testing")
    test = found.test()
    turn = _turning_point(found, periods, test)
    if not (params.words or params.axis) and turn:
        # With no words of the user's own, the chart follows those that mark the change.
        marking = lookup.find_each(subject.vectors, *turn["before"][:2], *turn["after"][:2])[0]
        targets = {each.word: space.target(each) for each in marking if each}
    usual = bands.of_cosines(found, np.array(list(targets.values())), len(periods.labels))
    rows = _periods(found, periods, comparison.kept, targets, usual, params.top)
    usual_rates = bands.of_frequency(found, np.array([row["tokens"] for row in rows]))
    rows = [row | band for row, band in zip(rows, usual_rates, strict=True)]
    series = []
    for n in np.flatnonzero(split.tokens).tolist() if split else ():
        assert split
        own = _periods(found, periods, split.of_document == n, targets, usual, params.top)
        for row in own:
            row["where"] = row["where"] and f"{row['where']}; {split.conditions[n]}"
        series.append({"value": split.labels[n], "periods": own})
    data = found.facts | test | verdicts.date_facts(comparison) | periods.described()
    data |= {
        "smaller_groups": split.smaller_groups if split else 0,
        "frequency": _frequency(found),
        "followed": list(targets),
        "chosen_by_firth": not (params.words or params.axis),
        "periods": rows,
        "series": series,
        "turning_point": turn,
        "path": _path(found, rows, codes),
        "without_value": int(periods.is_blank[found.everywhere.documents].sum()),
        "missing": chosen.missing + absent,
    }
    return data | {"sentence": _sentence(data)}


def without_text(subject: Subject, data: Data) -> Data:
    labels = [row["label"] for row in data["periods"]]
    public = dict(zip(labels, design.public_labels(data, labels), strict=True))

    def relabelled(*rows: Row) -> list[Row]:
        return [
            row | {"label": public[row["label"]]} | dict.fromkeys(row.keys() & {"where"}, "")
            for row in rows
        ]

    data = data | {
        "periods": relabelled(*data["periods"]),
        "series": [
            {"value": f"group {n}", "periods": relabelled(*each["periods"])}
            for n, each in enumerate(data["series"], 1)
        ],
        "turning_point": data["turning_point"] and relabelled(data["turning_point"])[0],
        "path": data["path"] | {"periods": relabelled(*data["path"]["periods"])},
    }
    return data | {"sentence": _sentence(data)}


ANALYSIS = Analysis(
    "timeline",
    TimelineParams,
    f"{__name__}:compute",
    ("dense",),
    lambda subject, params: sample.seconds(subject, params.word),
    reads_corpus=True,
    quotes=True,
    without_text=without_text,
    version=2,
    check=check,
)
