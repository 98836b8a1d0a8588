"""Prints a Markdown table for each size of input, and then the slowest cases."""

import argparse
import subprocess
import tempfile
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.benchmarks.everything import in_portal, in_processes
from tests.benchmarks.everything.cases import CASES
from tests.benchmarks.everything.inputs import Input

WAYS = ("library", "peer", "command", "page", "API")
SLOWEST_LISTED = 10


def cell(timer, limit):
    """Returns the text for the table, and the seconds."""
    try:
        figures = timer()
    except (TimeoutError, subprocess.TimeoutExpired):
        return f"over {limit}", limit
    except RuntimeError as error:
        return f"FAILED: {error}", 0
    shapes = {"seconds": "{:.2f}", "follow-up": "then {:.2f}", "megabytes": "+{:.0f} MB"}
    text = ", ".join(shape.format(figures[key]) for key, shape in shapes.items() if key in figures)
    return text, figures.get("seconds", 0)


def table(input, chosen, ways, limit):
    input.make()
    corpus, slowest = input.corpus(), []
    print(f"{corpus.tokens:,} tokens in {corpus.documents:,} documents; seconds\n")
    print(f"| Kind | Name | {' | '.join(ways)} |\n|---|---|{'--:|' * len(ways)}")
    with ExitStack() as stack:
        timers = {way: partial(in_processes.in_python, way, input=input) for way in WAYS[:2]}
        timers["command"] = partial(in_processes.as_a_command, input=input)
        if {"page", "API"} & set(ways):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            member = stack.enter_context(in_portal.member_of_a_new_portal(folder, input))
            timers |= {way: partial(member.time, way) for way in ("page", "API")}
        for case in chosen:
            cells = {way: cell(partial(timers[way], case, limit=limit), limit) for way in ways}
            print(f"| {' | '.join([*case, *(text for text, _ in cells.values())])} |", flush=True)
            slowest += [(cells[way][1], f"{case.name} ({way})") for way in ways if way != "peer"]
    listed = sorted(slowest, reverse=True)[:SLOWEST_LISTED]
    print(f"\nSlowest: {', '.join(f'{name} {seconds:.1f}' for seconds, name in listed)}\n")


def main():
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(prog="make bench-everything ARGS=")
    parser.add_argument("names", nargs="*", help="Kinds or names of cases. All by default.")
    parser.add_argument("--without", nargs="+", default=(), help="Names to leave out.")
    parser.add_argument("--through", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--times", nargs="+", type=int, default=(1, 10), help="Sizes of input.")
    parser.add_argument("--limit", type=int, default=120, help="Seconds that one case may take.")
    parser.add_argument("--inputs", type=Path, help="A folder that keeps the inputs between runs.")
    given = parser.parse_args()
    if unknown := {*given.names, *given.without}.difference(*CASES):
        parser.error(f"knows no case called {', '.join(unknown)}")
    chosen = [case for case in CASES if set(case) & set(given.names) or not given.names]
    chosen = [case for case in chosen if case.name not in given.without]
    with tempfile.TemporaryDirectory() as folder:
        for times in given.times:
            input = Input((given.inputs or Path(folder)) / str(times), times)
            table(input, chosen, given.through, given.limit)


if __name__ == "__main__":
    main()
