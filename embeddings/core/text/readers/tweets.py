"""The posts in an X (Twitter) archive: tweets.js and its further parts."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import ijson

from embeddings.core.errors import InputError
from embeddings.core.text.catalog import Row
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.records import Utf8, row_of

# Each file is JSON that is assigned to a variable. Archives were called Grailbird until 2018.
_ASSIGNMENT = re.compile(
    r"\s*(?:window\.YTD\.(\w+)\.part\d+|Grailbird\.data\.(tweets)_\d+_\d+)\s*=\s*(?=\[)"
)
_POSTS = re.compile(r"(community_|deleted_|twitter_circle_)?tweets?")
_RETWEET = re.compile(r"RT @\w+: ")


def recognizes(text: str, file: File) -> re.Match[str] | None:
    return _ASSIGNMENT.match(text)


def _row(item: dict[str, Any]) -> Row:
    tweet = item.get("tweet", item)
    text, date = tweet.get("full_text") or tweet.get("text") or "", tweet.get("created_at")
    with suppress(ValueError):
        date = f"{parsedate_to_datetime(date):%Y-%m-%d %H:%M}"
    kind = "reply" if tweet.get("in_reply_to_status_id_str") else "tweet"
    if retweet := _RETWEET.match(text):
        kind, text = "retweet", text[retweet.end() :]
    return row_of(
        {
            "date": date,
            "kind": kind,
            "language": tweet.get("lang"),
            "likes": tweet.get("favorite_count"),
            "retweets": tweet.get("retweet_count"),
            "id": tweet.get("id_str") or tweet.get("id"),
            "text": html.unescape(text),
        }
    )


class _Json(Utf8):
    """Leaves out the semicolon that ends the assignment, if a program has added one."""

    def read(self, size: int) -> bytes:
        text = self.text.read(size)
        return (text.rstrip(";\n") if len(text) < size else text).encode()


def read(file: File) -> Iterator[Table]:
    assignment = _ASSIGNMENT.match(file.open_text().read(2**16))
    if not (assignment and _POSTS.fullmatch(assignment[1] or assignment[2])):
        raise InputError(f"{file.name} is a part of an X archive without tweets; use tweets.js.")
    text = file.open_text()
    text.read(assignment.end())
    yield Table(map(_row, ijson.items(_Json(text), "item")), text_column="text")
