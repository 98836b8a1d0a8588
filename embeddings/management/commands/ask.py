import argparse
import json
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.analyses.stability import RunsParams
from embeddings.core.params import Spec
from embeddings.core.questions.records import Result
from embeddings.core.text.options import TEXT_PRESETS, TextOptions
from embeddings.library.asking import ask, text_options_of
from embeddings.library.vectors import load
from embeddings.management.offline import (
    OfflineCommand,
    add_flags,
    add_metadata_flag,
    flag,
    given,
    read_with_receipt,
)

# The portal takes ids for these parameters. Here they take files.
_FILES = {
    "others": {"nargs": "+", "metavar": "VECTORS", "help": "The vectors to compare with."},
    "benchmark": {"metavar": "FILE", "help": "Your own rated pairs or analogies."},
}
# Each of these is a text option, and also a parameter of one analysis. The flag may be given twice,
# and each value goes to the text option if it is one of these.
_SHARED_FLAGS = {
    "preset": list(TEXT_PRESETS),
    "documents": next(list(s.choices) for s in TextOptions.specs() if s.name == "documents"),
}


def _specs(analysis: AnyAnalysis) -> list[Spec]:
    runs = RunsParams.specs() if analysis.reads_resamples else []
    if analysis.name != "stability":
        runs = [replace(spec, default="", help="Resamples to train first.") for spec in runs]
    return [spec for spec in [*analysis.params.specs(), *runs] if spec.name != "corpus"]


def _unshared(specs: list[Spec]) -> list[Spec]:
    return [spec for spec in specs if spec.name not in (*_SHARED_FLAGS, *_FILES)]


def _text_specs(analysis: AnyAnalysis) -> list[Spec]:
    """A study has its own `where`, which selects the same documents as the text option would."""
    return [s for s in _unshared(TextOptions.specs()) if s.name not in analysis.params.model_fields]


def _with_default(spec: Spec) -> Spec:
    if spec.default == "" or spec.multiline:
        return spec
    return replace(spec, help=f"{spec.help} The default is {spec.default}.".strip())


class Command(OfflineCommand):
    help = "Run an analysis on a file of vectors, and print its data as JSON."

    def add_arguments(self, parser: CommandParser) -> None:
        analyses = parser.add_subparsers(dest="analysis", required=True, metavar="ANALYSIS")
        for name, analysis in ANALYSES.items():
            own = analyses.add_parser(
                name,
                help=analysis.guide.partition(". ")[0],
                description=analysis.guide,
                allow_abbrev=False,
            )
            self._add_analysis(self.with_short_errors(own), analysis)

    def _add_analysis(self, parser: CommandParser, analysis: AnyAnalysis) -> None:
        parser.add_argument(
            "vectors",
            nargs="+",
            type=Path,
            metavar="VECTORS",
            help="A file of vectors, or a matrix and the file of its words.",
        )
        specs = {spec.name: spec for spec in _specs(analysis)}
        params = parser.add_argument_group("parameters")
        add_flags(params, [_with_default(spec) for spec in _unshared(list(specs.values()))])
        for name in specs.keys() & _FILES.keys():
            params.add_argument(flag(name), type=Path, **_FILES[name])  # type: ignore[arg-type]
        text = parser.add_argument_group(
            "the text", "Options that you leave out are as the vectors' training text had them."
        )
        text.add_argument("--corpus", nargs="+", type=Path, metavar="FILE")
        add_metadata_flag(text)
        for name, for_text in _SHARED_FLAGS.items():
            spec = specs.get(name)
            for_analysis = [*spec.choices] or [spec.type.upper()] if spec else []
            metavar = "|".join([*for_analysis, *for_text])
            (params if spec else text).add_argument(flag(name), action="append", metavar=metavar)
        add_flags(text, _text_specs(analysis))
        if analysis.result.column is not Result.column:
            params.add_argument(
                "--column-out",
                type=Path,
                metavar="FILE",
                help="Also write the corpus's rows with this column: .csv, .xlsx or .parquet.",
            )
        if analysis.result.predictor is not Result.predictor:
            params.add_argument(
                "--apply-to",
                nargs="+",
                type=Path,
                metavar="FILE",
                help="Other texts, whose rows --column-out then writes with their predictions.",
            )
        if "where" in specs and "window" in specs:
            params.add_argument(
                "--transform",
                type=Path,
                metavar="FILE",
                help="A .npy matrix to use in place of the fitted one.",
            )
        if not (analysis.reads_corpus or analysis.reads_resamples):
            # A script may pass the same text to every analysis, but this one has no use for it.
            for action in text._group_actions:
                action.help = argparse.SUPPRESS
            text.description = None

    def handle(self, *args: Any, **options: Any) -> None:
        analysis = ANALYSES[options["analysis"]]
        params = given(options, [s for s in _specs(analysis) if s.name not in _SHARED_FLAGS])
        text_options = given(options, _text_specs(analysis))
        if options.get("transform"):
            params["transform"] = options["transform"]
        for name, for_text in _SHARED_FLAGS.items():
            for value in options[name] or ():
                is_for_text = value in for_text or name not in analysis.params.model_fields
                (text_options if is_for_text else params)[name] = value
        if text_options and not options["corpus"]:
            self.refuse(f"{flag(next(iter(text_options)))} is a text option; give --corpus too.")
        if options["metadata"] and not options["corpus"]:
            self.refuse("--metadata describes the text; give --corpus too.")
        if options.get("apply_to") and not options["column_out"]:
            self.refuse("--apply-to needs a file for its predictions; give --column-out too.")
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(message, file=sys.stderr)
            vectors, corpus = load(options["vectors"]), None
            if options["corpus"]:
                preset = text_options.pop("preset", None)
                usual = {} if preset else text_options_of(vectors)
                corpus = read_with_receipt(
                    options["corpus"], usual | text_options, preset, options["metadata"]
                )
            answer = ask(analysis.name, vectors, corpus, **params)
        if (out := options.get("column_out")) and corpus:
            column = answer.column
            if options.get("apply_to"):
                corpus = read_with_receipt(
                    options["apply_to"], text_options_of(vectors), None, None
                )
                column = answer.predict(corpus)["label"].rename(str(column.name))
            corpus.with_column(str(column.name), column).save_rows(out)
        self.stdout.write(json.dumps(answer.data))
