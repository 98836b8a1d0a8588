import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.methods.warm_start.matching import Coverage
from embeddings.core.params import Spec
from embeddings.core.vectors import check_parts
from embeddings.library.progress import progress_bar
from embeddings.management.offline import (
    OUT_HELP,
    OfflineCommand,
    add_flags,
    export_to,
    flag,
    given,
)


def _every_parameter() -> list[Spec]:
    """Each name once, with every method's choices and the methods that have it."""
    by_name: dict[str, dict[str, Spec]] = {}
    for method in METHODS.values():
        for spec in method.params.specs():
            by_name.setdefault(spec.name, {})[method.name] = spec
    merged = []
    for specs in by_name.values():
        first = next(iter(specs.values()))
        users = "" if len(specs) == len(METHODS) else f" For {', '.join(specs)}."
        choices = {value: "" for spec in specs.values() for value in spec.choices}
        merged.append(replace(first, help=first.help + users, choices=choices))
    return merged


class Command(OfflineCommand):
    help = "Train vectors on some files, and print a summary as one line of JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--method", required=True, choices=list(METHODS))
        parser.add_argument("--out", required=True, type=Path, help=OUT_HELP)
        self.add_text_arguments(parser)
        group = parser.add_argument_group("parameters (their defaults suit the corpus's size)")
        add_flags(group, _every_parameter())

    def handle(self, *args: Any, **options: Any) -> None:
        method, out = METHODS[options["method"]], options["out"]
        chosen = given(options, _every_parameter())
        # We check the output path and the parameters first, because reading can take minutes.
        export = export_to(out, options["files"])
        for name in chosen.keys() - method.params.model_fields.keys():
            raise InputError(f"{method.name} has no parameter {flag(name)}; leave it out.")
        if method.sparse:
            check_parts((), export.needs)
        method.params.parse(
            {**method.presets.get(options["preset"], {}), **chosen}
        ).check_in_effect(chosen)

        prior = None
        if start := chosen.get("start_from"):
            # This imports the readers of vector files, which most runs have no use for.
            from embeddings.library.shelf import prior_of

            prior = prior_of(start)
        chosen |= {"start_from": prior.name} if prior else {}
        start_dim = prior.suggested_dim(method.name) if prior else None

        began = time.perf_counter()
        with self.corpus(options) as corpus:
            read = time.perf_counter()
            params = method.resolve(corpus, chosen, options["preset"], start_dim=start_dim)
            if prior:
                found = Coverage.of(prior.vectors, corpus, params.min_count)
                self.stderr.write(f"{prior.name} has {found.found:,} of the {found.words:,} words.")
            with progress_bar() as run:
                vectors = method.train(corpus, params, run, prior)
            trained = time.perf_counter()
            export.save(vectors, out)
            for note in export.notes(vectors):
                self.stderr.write(note)
        summary = {
            "tokens": corpus.tokens,
            "vocabulary": len(vectors.words),
            "seconds": {"read": round(read - began, 3), "train": round(trained - read, 3)},
            "losses": run.epoch_losses,
            **run.facts,
            "params": params.model_dump(),
        }
        self.stdout.write(json.dumps(summary))
