"""What the commands that work on files alone have in common."""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser

from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS, Export, export_for
from embeddings.core.params import InvalidParams, Spec
from embeddings.core.text import copies
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.options import TEXT_PRESETS, TextOptions
from embeddings.library import reading

OUT_HELP = "Its ending chooses the format: " + ", ".join(
    f".{export.extension} ({export.title})" for export in EXPORTS.values()
)


def export_to(out: Path, inputs: Iterable[Path]) -> Export:
    """Return the format for `out`, after checking that it can be written and is not an input."""
    export = export_for(out)
    check_writable(out, inputs)
    return export


def check_writable(out: Path, inputs: Iterable[Path]) -> None:
    if out.is_dir() or not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise InputError(f"{out} cannot be written; name a file in a folder that you may write to.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the files to read; give the vectors another name.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _help(spec: Spec) -> str:
    return f"{spec.label}: {spec.help}" if spec.help else spec.label


def add_flags(group: Any, specs: Iterable[Spec]) -> None:
    """The values are left as text, because each parameter's declaration checks them later."""
    for spec in specs:
        shape: dict[str, Any] = {"metavar": "|".join(spec.choices) or spec.type.upper()}
        if spec.type == "boolean":
            shape = {"action": argparse.BooleanOptionalAction}
        group.add_argument(flag(spec.name), help=_help(spec).replace("%", "%%"), **shape)


def add_metadata_flag(group: Any) -> None:
    about = "A sheet that describes the files, or the values of a column."
    group.add_argument("--metadata", type=Path, metavar="SHEET", help=about)


def given(options: dict[str, Any], specs: Iterable[Spec]) -> dict[str, Any]:
    return {spec.name: options[spec.name] for spec in specs if options[spec.name] is not None}


class OfflineCommand(BaseCommand):
    requires_system_checks = ()
    suppressed_base_arguments = {  # noqa: RUF012
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
        return self.with_short_errors(parser)

    def with_short_errors(self, parser: CommandParser) -> CommandParser:
        parser.error = lambda message: self.refuse(  # type: ignore[method-assign]
            f"{message}; see {parser.prog} --help."
        )
        return parser

    def refuse(self, sentence: str) -> NoReturn:
        self.stderr.write(sentence)
        sys.exit(1)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InvalidParams as error:
            message = error.by_field[error.field or ""]
            self.refuse(f"{flag(error.field)}: {message}" if error.field else message)
        except InputError as error:
            # The library quotes the name of an argument, which here is a flag.
            self.refuse(re.sub(r"`(\w+)`", lambda name: flag(name[1]), str(error)))
        except BrokenPipeError:
            # The next program in the pipe, such as `head`, has stopped reading. We redirect stdout
            # so that Python does not report the same error again when it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except OSError as error:
            self.refuse(f"{error.filename or 'A file'} could not be written ({error.strerror}).")
        except KeyboardInterrupt:
            sys.exit(130)

    def add_text_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument(
            "--preset", choices=list(TEXT_PRESETS), help="Settings that other flags then override."
        )
        add_metadata_flag(parser)
        add_flags(parser.add_argument_group("text options"), TextOptions.specs())

    @contextmanager
    def corpus(self, options: dict[str, Any]) -> Iterator[Corpus]:
        yield read_with_receipt(
            options["files"],
            given(options, TextOptions.specs()),
            options["preset"],
            options.get("metadata"),
        )._encoded


def read_with_receipt(
    files: list[Path], options: dict[str, Any], preset: str | None, metadata: Path | None = None
) -> reading.Corpus:
    """Read the files into a temporary corpus, and say on stderr what became of each."""
    corpus = reading.read_quietly(files, options, preset, metadata)
    for file in copies.noted(corpus._encoded, corpus._encoded.files):
        print(file, file=sys.stderr)
    for warning in reading.metadata_warnings(corpus):
        print(warning, file=sys.stderr)
    return corpus
