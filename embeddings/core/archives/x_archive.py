"""Finds the files of an X (Twitter) archive that are not its posts. They are its viewer, its media,
and private things such as messages and addresses."""

import re
from collections.abc import Collection

_POSTS = re.compile(r"(.*/)?(community-)?tweets?(-part\d+)?\.js")
# A file of posts is part of an archive if one of these lies beside it.
_COMPANIONS = ("account", "manifest", "profile", "like", "follower", "direct-messages")


def other_files(names: Collection[str]) -> set[str]:
    known = set(names)
    folders = {
        posts[1] or ""
        for posts in filter(None, map(_POSTS.fullmatch, known))
        if any(f"{posts[1] or ''}{name}.js" in known for name in _COMPANIONS)
    }
    roots = [folder.removesuffix("data/") for folder in folders if f"/{folder}".endswith("/data/")]
    own = tuple(root + part for root in roots for part in ("assets/", "Your archive.html"))
    # Only what X itself puts there counts, because people keep other texts in a folder called data.
    data = re.compile(r"[^/]+\.js|README\.txt|\w+_media/.+")

    def is_other(name: str) -> bool:
        beside = (name[len(folder) :] for folder in folders if name.startswith(folder))
        return name.startswith(own) or any(map(data.fullmatch, beside))

    return {name for name in known if is_other(name) and not _POSTS.fullmatch(name)}
