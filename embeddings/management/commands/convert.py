import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from embeddings.core import wording
from embeddings.core.system import folders
from embeddings.library.progress import progress_bar
from embeddings.library.vector_files import import_files
from embeddings.management.offline import OUT_HELP, OfflineCommand, export_to


class Command(OfflineCommand):
    help = "Write a file of word vectors in another format."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "source",
            nargs="+",
            type=Path,
            metavar="IN",
            help="A file of vectors, whose format is found from its content, or a matrix and the "
            "file of its words.",
        )
        parser.add_argument("out", type=Path, metavar="OUT", help=OUT_HELP)

    def handle(self, *args: Any, source: list[Path], out: Path, **options: Any) -> None:
        export = export_to(out, source)
        with folders.temporary() as temporary:
            with progress_bar() as run:
                imported = import_files(source, temporary, run)
            vectors = imported.vectors
            export.save(vectors, out)
            lost = export.notes(vectors)
        shape = f"{wording.counted(len(vectors.words), 'word')} × {vectors.dim}"
        print(
            f"{imported.format} to {export.title}: {shape}.",
            *imported.notes,
            *lost,
            file=sys.stderr,
        )
