import sys
from typing import Any

from django.core.management.base import CommandParser

from embeddings.management.offline import OfflineCommand


class Command(OfflineCommand):
    help = "Print the tokens of some files, one document a line."

    def add_arguments(self, parser: CommandParser) -> None:
        self.add_text_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with self.corpus(options) as corpus:
            # UTF-8 whatever the locale, like every file that Firth writes.
            sys.stdout.buffer.writelines(line.encode() for line in corpus.token_lines())
            sys.stdout.buffer.flush()
