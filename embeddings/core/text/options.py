"""How text becomes tokens."""

import codecs
from typing import Any, Literal

from pydantic import field_validator

from embeddings.core.params import Params, param


class TextOptions(Params):
    tokenizer: Literal["words", "letters", "whitespace"] = param(
        "words",
        "Tokenizer",
        "What counts as a word.",
        choices={
            "words": "Words and numbers, in any script",
            "letters": "Letters a–z only, as in the textbook",
            "whitespace": "Anything between spaces",
        },
    )
    documents: Literal["auto", "file", "paragraph", "line"] = param(
        "auto",
        "One document is",
        "A context window never reaches from one document into the next.",
        choices={
            "auto": "Guessed for each file",
            "file": "A whole file",
            "paragraph": "A paragraph, up to a blank line",
            "line": "A line",
        },
    )
    lowercase: bool = param(True, "Lower-case", "Count “King” and “king” as one word.")
    encoding: str = param(
        "auto",
        "Encoding",
        "Found for each file, unless you name one such as cp1252.",
        max_length=40,
    )

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        if name == "auto":
            return name
        try:
            # Refuses codecs such as base64 too, which do not decode to text.
            b"\0\0\0\0".decode(name, "replace")
        except (LookupError, ValueError):
            raise ValueError(
                f"“{name}” is not a known encoding; try auto, utf-8, utf-16 or cp1252."
            ) from None
        return codecs.lookup(name).name


TEXT_PRESETS: dict[str, dict[str, Any]] = {
    "textbook": {"tokenizer": "letters", "documents": "file", "lowercase": True},
}
