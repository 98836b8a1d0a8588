"""What the commands that work on files alone have in common."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandParser
from tqdm import tqdm

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS, Export, export_for
from embeddings.core.params import InvalidParams, Spec
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.encoder import encode
from embeddings.core.text.options import TEXT_PRESETS, TextOptions
from embeddings.core.unpacking import Source

OUT_HELP = "Its ending chooses the format: " + ", ".join(
    f".{export.extension} ({export.title})" for export in EXPORTS.values()
)


def export_to(out: Path, inputs: Iterable[Path]) -> Export:
    """The format for `out`, once it is known that writing there can work and harms no input."""
    export = export_for(out)
    if out.is_dir() or not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise InputError(f"{out} cannot be written; name a file in a folder that you may write to.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the files to read; give the vectors another name.")
    return export


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_flags(group: Any, specs: Iterable[Spec]) -> None:
    """Values stay text here, so that the parameter's declaration is what judges them."""
    for spec in specs:
        shape: dict[str, Any] = {"metavar": "|".join(spec.choices) or spec.type.upper()}
        if spec.type == "boolean":
            shape = {"action": argparse.BooleanOptionalAction}
        group.add_argument(flag(spec.name), help=spec.help.replace("%", "%%"), **shape)


def given(options: dict[str, Any], specs: Iterable[Spec]) -> dict[str, Any]:
    return {spec.name: options[spec.name] for spec in specs if options[spec.name] is not None}


@contextmanager
def progress_bar() -> Iterator[Run]:
    shape = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.1 if sys.stderr.isatty() else 1
    # The delay keeps the bar out of the way of quick refusals.
    settings: dict[str, Any] = {"mininterval": interval, "miniters": 0, "delay": 0.2}
    with tqdm(total=1.0, bar_format=shape, leave=False, **settings) as bar:

        def show(run: Run) -> None:
            details = [f"loss {run.curve[-1][1]:.3f}"] if run.curve else []
            if run.words_per_second:
                details.append(f"{run.words_per_second:,.0f} words/s")
            if run.seconds_left:
                details.append(f"{wording.duration(run.seconds_left)} left")
            bar.set_postfix_str(", ".join(details), refresh=False)
            bar.set_description_str(run.stage, refresh=False)
            bar.update(run.fraction - bar.n)

        yield Run(show)


class OfflineCommand(BaseCommand):
    requires_system_checks = ()
    suppressed_base_arguments = {  # noqa: RUF012
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)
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
            self.refuse(f"{flag(error.field)}: {error}" if error.field else str(error))
        except InputError as error:
            self.refuse(str(error))
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would complain again on exit.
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
        add_flags(parser.add_argument_group("text options"), TextOptions.specs())

    @contextmanager
    def corpus(self, options: dict[str, Any]) -> Iterator[Corpus]:
        """Read the files into a temporary corpus, and say on stderr what became of each."""
        preset = TEXT_PRESETS.get(options["preset"], {})
        text_options = TextOptions.parse({**preset, **given(options, TextOptions.specs())})
        with tempfile.TemporaryDirectory(prefix="firth-") as temporary:
            paths = [each for path in options["files"] for each in _files_under(path)]
            sources = [source_for(path, Path(temporary)) for path in paths]
            with progress_bar() as run:
                corpus = encode(sources, text_options, Path(temporary), run)
            for file in corpus.files:
                print(file, file=sys.stderr)
            yield corpus


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted(each for each in path.rglob("*") if each.is_file()):
        return files
    raise InputError(f"The folder {path} has no files; name some that hold text.")


def source_for(path: Path, temporary: Path) -> Source:
    name = os.fsencode(path).decode(errors="replace")
    if not path.exists():
        raise InputError(f"There is no file {name}; check its path.")
    if path.is_dir():
        raise InputError(f"{name} is a folder; name a file.")
    if path.is_file():
        return Source(name, path)
    # A pipe can be read only once, and finding the encoding takes a reading of its own.
    with path.open("rb") as pipe, tempfile.NamedTemporaryFile(dir=temporary, delete=False) as copy:
        while block := pipe.read(2**20):
            copy.write(block)
    return Source(name, Path(copy.name))
