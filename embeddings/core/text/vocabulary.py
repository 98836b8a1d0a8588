"""Gives words their ids as text streams past."""

import struct

from embeddings.core import limits
from embeddings.core.text.tokenizers import Normalizer

_REMEMBERED_STRINGS = 1_000_000
_REMEMBERED_LENGTH = 24


class Vocabulary(dict[str, bytes]):
    """Maps each space-free string to the packed ids of its tokens.

    Most such strings repeat, so normalizing and tokenizing happen once for each, and the rest
    of the text is encoded by dictionary look-ups that never leave C.
    """

    def __init__(self, normalizer: Normalizer) -> None:
        self._tokens = normalizer.tokens
        self._ids: dict[str, bytes] = {}
        self.overlong = 0

    @property
    def words(self) -> list[str]:
        """In order of first appearance, which is the order of their ids."""
        return list(self._ids)

    def encode(self, text: str) -> bytes:
        """The ids of the tokens in `text`, as little-endian int32."""
        return b"".join(map(self.__getitem__, text.split()))

    def __missing__(self, string: str) -> bytes:
        ids, parts = self._ids, []
        for token in self._tokens(string):
            if len(token) > limits.TOKEN_CHARACTERS:
                self.overlong += 1
                continue
            if token not in ids:
                ids[token] = struct.pack("<i", len(ids))
            parts.append(ids[token])
        packed = b"".join(parts)
        if len(string) <= _REMEMBERED_LENGTH:
            if len(self) >= _REMEMBERED_STRINGS:
                self.clear()
            self[string] = packed
        return packed
