"""Gives words their ids as text streams past."""

import string
import struct

from embeddings.core import limits
from embeddings.core.text.tokenizers import Normalizer

_REMEMBERED_STRINGS = 1_000_000
_REMEMBERED_BYTES = 48


class Vocabulary(dict[bytes, bytes]):
    """Maps each space-free string to the packed ids of its tokens.

    Most such strings repeat, so normalizing and tokenizing happen once for each, and the rest
    of the text is encoded by dictionary look-ups that never leave C.
    """

    def __init__(self, normalizer: Normalizer) -> None:
        self._tokens = normalizer.tokens
        self._ids: dict[str, bytes] = {}
        self.overlong = 0
        # Changes that cannot alter the tokens, and make “Word,” and “word” one string.
        blanks = normalizer.separators
        capitals = string.ascii_uppercase if normalizer.lowercase else ""
        self._simplify = bytes.maketrans(
            (blanks + capitals).encode(), (" " * len(blanks) + capitals.lower()).encode()
        )
        self._drop_stops = bool(blanks)

    @property
    def words(self) -> list[str]:
        """In order of first appearance, which is the order of their ids."""
        return list(self._ids)

    def encode(self, utf8: bytes) -> bytes:
        """The ids of the tokens in some text, as little-endian int32."""
        utf8 = utf8.translate(self._simplify)
        if self._drop_stops:
            utf8 = utf8.replace(b". ", b"  ").replace(b", ", b"  ")
        return b"".join(map(self.__getitem__, utf8.split()))

    def __missing__(self, text: bytes) -> bytes:
        ids, parts = self._ids, []
        for token in [text.decode()] if text.isalpha() else self._tokens(text.decode()):
            if len(token) > limits.TOKEN_CHARACTERS:
                self.overlong += 1
                continue
            if token not in ids:
                ids[token] = struct.pack("<i", len(ids))
            parts.append(ids[token])
        packed = b"".join(parts)
        if len(text) <= _REMEMBERED_BYTES:
            if len(self) >= _REMEMBERED_STRINGS:
                self.clear()
            self[text] = packed
        return packed
