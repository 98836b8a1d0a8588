"""The answer as blocks, with the links by which a concept is built up."""

from collections.abc import Sequence

from embeddings import blocks
from embeddings.analyses.direction.result import Angle, DirectionParams, DirectionResult, Seed
from embeddings.analyses.shared import concepts, notes, scope, word_rows
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.blocks import Action, Block, Text, Word, charts, number, percent, words
from embeddings.core import wording

# If the direction holds less of the pairs' differences than this, they differ in much else.
_WEAK = 0.4
_MOST_BARS = 100


def _verdict(result: DirectionResult, params: DirectionParams, vocabulary: int) -> blocks.Verdict:
    if result.projected_out:
        return blocks.Verdict(
            f"This direction has been projected out of these vectors. Only {result.leaning:,} of "
            f"the {wording.counted(vocabulary, 'word')} still lie along it, such as those that "
            "were equalized or spared."
        )
    first, second = result.concept.ends
    ends = [(row.word, first) for row in result.words[:1] if row.cosine > 0]
    ends += [(row.word, second) for row in result.words[-1:] if row.cosine < 0]
    if not ends:
        which = "None of these words" if params.words else "No word apart from the seeds"
        return blocks.Verdict(f"{which} leans either way.")
    leans = "leans furthest" if len(result.words) > 1 else "leans"
    (word, pole), *others = ends
    other = "".join(f", and “{word}” to “{pole}”" for word, pole in others)
    return blocks.Verdict(f"“{word}” {leans} to “{pole}”{other}.")


def _on_the_seeds(result: DirectionResult) -> blocks.Note:
    if result.projected_out:
        text = "Every other cosine is 0, which does not show that the bias is gone."
        return blocks.Note(text, "caution")
    if not (tested := [seed for seed in result.seeds if seed.turn is not None]):
        return blocks.Note(
            "An axis from a single word or pair also holds all else that sets those words apart. "
            "Add more seeds.",
            "caution",
        )
    most = max(tested, key=lambda seed: seed.turn or 0)
    contrary = [seed.seed for seed in tested if seed.disagrees]
    is_weak, text = 4 * len(contrary) > len(tested), "Each seed agrees with the others."
    if is_weak:
        text = f"The seeds do not share one axis: {len(contrary)} of {len(tested)} disagree."
    elif contrary:
        verb = "disagrees" if len(contrary) == 1 else "disagree"
        text = f"{wording.listed(contrary)} {verb} with the other seeds."
    if result.explained is not None:
        text += f" One direction holds {percent(result.explained)} of the pairs' differences"
        text += ", so they differ in much else besides." if result.explained < _WEAK else "."
    text += f" The axis depends most on “{most.seed}”, and turns by {most.turn:.0f}° without it."
    return blocks.Note(text, "caution" if is_weak else "notice")


def _placed_words(result: DirectionResult, params: DirectionParams, vocabulary: int) -> list[Block]:
    shown = result.words
    if len(shown) > _MOST_BARS:
        shown = shown[: _MOST_BARS // 5] + shown[-_MOST_BARS // 5 :]
    listed = words(row.word for row in shown)
    if not any(row.cosine for row in shown):
        return [blocks.Note(["These all have a cosine of 0: ", listed])] if shown else []
    rows = [(row.word, row.cosine, row.category) for row in shown]
    bars = charts.word_bars(rows, result.concept.arrows, [row[2] for row in rows])
    lead = "" if shown is result.words else "The words at both ends of your list: "
    if not params.words:
        among = f" among the first {result.among:,}" if result.among != vocabulary else ""
        lead = f"The words that lean furthest{among}, apart from the seeds: "
    if shown[0].low is not None:
        ranges = [(row.low, row.cosine, row.high) for row in shown]
        for trace in bars["data"]:
            trace["marker"]["opacity"] = 0.55
        bars["data"].append(showing.ranges_across(ranges, charts.INK, size=1))
        lead = f"Lines hold 95% of the cosines when the seeds are resampled. {lead}"
    title = f"Words on the axis {result.concept.title}"
    description = "Each word's cosine with the axis"
    figure = blocks.Figure("figure", description, charts.titled(bars, title), "prose")
    return [figure, blocks.Note([lead, listed])]


def _with_poles(view: View, params: DirectionParams, high: list[str], low: list[str]) -> str:
    """Pairs become two poles once a single word joins them."""
    values = params.values_of(params.concept) | {"high": ", ".join(high), "low": ", ".join(low)}
    return view.changed_url(**{**values, "pairs": None, "axis": None})


def _without(seed: Seed, result: DirectionResult, params: DirectionParams, view: View) -> str:
    if seed.pole != "pair":
        high, low = (
            [word for word in pole if word != seed.seed]
            for pole in (result.concept.high, result.concept.low)
        )
        return _with_poles(view, params, high, low)
    kept = (f"{p.first}, {p.second}" for p in result.pairs if f"{p.first}–{p.second}" != seed.seed)
    values = params.values_of(params.concept) | {"pairs": "\n".join(kept)}
    return view.changed_url(**{**values, "axis": None})


def _seed_table(result: DirectionResult, params: DirectionParams, view: View) -> Block:
    def fit(seed: Seed) -> Text:
        return [blocks.Strong("disagrees ") if seed.disagrees else "", number(seed.lean, 2)]

    def removal(seed: Seed) -> Text:
        url = "" if seed.turn is None else _without(seed, result, params, view)
        return Action("Remove", url, f"Remove {seed.seed}")

    columns: list[blocks.Column[Seed]] = [
        blocks.Column("Seed", lambda seed: Word(seed.seed, "" if seed.pole == "pair" else None)),
        blocks.Column("Pole", lambda seed: "" if seed.pole == "pair" else seed.pole),
        blocks.Column("Lean", fit, True),
        blocks.Column("Turn", lambda seed: "" if seed.turn is None else f"{seed.turn:.0f}°", True),
        blocks.Column("Change", removal, True),
    ]
    guide = "How far each leans to its own pole, and how far the axis turns without it."
    return blocks.Section("Seeds", [blocks.Table("Seeds", result.seeds, columns, "Seeds")], guide)


def _suggestions(result: DirectionResult, params: DirectionParams, view: View) -> Block:
    def choices(word: str, pole: str) -> Text:
        poles = {"high": result.concept.high, "low": result.concept.low}
        added = _with_poles(view, params, **poles | {pole: [*poles[pole], word]})
        rejected = view.changed_url(rejected=", ".join(filter(None, [params.rejected, word])))
        return [
            Action("Add", added, f"Add {word}"),
            " · " if added else "",
            Action("Reject", rejected, f"Reject {word}"),
        ]

    rows = [(each.word, each.pole) for each in result.suggestions]
    columns: list[blocks.Column[tuple[str, str]]] = [
        blocks.Column("Word", lambda row: Word(row[0])),
        blocks.Column("Pole", lambda row: row[1]),
        blocks.Column("Change", lambda row: choices(*row), True),
    ]
    title, guide = "Suggested seeds", "Words that are near one pole and far from the other."
    return blocks.Section(title, [blocks.Table(title, rows, columns)], guide)


def _angles(angles: Sequence[Angle]) -> Block:
    columns: list[blocks.Column[Angle]] = [
        blocks.Column("Concept", lambda each: each.concept),
        blocks.Column("Angle", lambda each: f"{each.degrees:.0f}°", True),
    ]
    guide = "At 90° two axes are unrelated. The nearer to 0° or 180°, the more they measure alike."
    title = "Angles with other concepts"
    return blocks.Section(title, [blocks.Table(title, angles, columns, "Angles")], guide)


def _rater(result: DirectionResult, params: DirectionParams, view: View) -> Block:
    """The ratings are kept in the address, so Back takes one away."""
    if not result.to_rate:
        return None
    earlier = params.concept.ratings.splitlines()
    shown = {
        "word": result.to_rate,
        "ends": result.concept.ends,
        "rated": result.check.rated,
        "choices": {
            key: view.changed_url(ratings="\n".join([*earlier, f"{result.to_rate} {key}"]))
            for key in concepts.SCALE
        },
        "skip": view.changed_url(rating_next=params.rating_next + 1),
        "done": view.changed_url(rating_next=None),
    }
    return blocks.Custom("analyses/direction.html#rater", shown)


def _next_steps(params: DirectionParams, view: View) -> Block:
    query = scope.as_fields(params.concept)
    offers = [
        Action("Score the documents on this axis", view.url("scores", query)),
        Action("See what happens when it is projected out", view.url("debias", query)),
    ]
    return blocks.Note([offers[0], blocks.Line(offers[1])]) if offers[0].url else None


def present(result: DirectionResult, params: DirectionParams, view: View) -> list[Block]:
    if not result.seeds:
        return [blocks.Empty("Give some seed words, or a pair whose words both have vectors.")]
    vectors = view.subject.vectors
    can_be_used = "dense" in vectors.parts and not result.projected_out
    rate = Action("Rate some words", "" if result.to_rate else view.changed_url(rating_next=1))
    return [
        _rater(result, params, view),
        _verdict(result, params, len(vectors.words)),
        concepts.on_agreement(result.check, "word", rate) if can_be_used else None,
        _on_the_seeds(result),
        notes.on_unseen(word_rows.unseen_among(result.words)),
        *_placed_words(result, params, len(vectors.words)),
        blocks.Download("Words", result.words),
        blocks.Download("Pairs", result.pairs),
        blocks.Method(
            f"{concepts.definition_of(result.concept, params.concept)} A word's lean was its "
            "cosine with that axis, and its interval came from resampling the seeds."
        ),
        blocks.Columns([_seed_table(result, params, view), _suggestions(result, params, view)]),
        blocks.Columns([*concepts.agreement_table(result.check, "word"), _angles(result.angles)]),
        _next_steps(params, view) if can_be_used else None,
    ]
