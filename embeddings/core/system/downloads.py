"""Downloads files whose checksums are known."""

from pathlib import Path

import pooch

from embeddings.core.errors import InputError

# pooch would otherwise log each download on the terminal.
pooch.get_logger().setLevel("WARNING")


def fetch(url: str, sha256: str, path: Path, way_out: str) -> Path:
    """Download `url` to `path`, unless an intact copy is there. `way_out` ends an error message."""
    try:
        pooch.retrieve(url, sha256, path.name, path.parent)
    except ValueError:
        raise InputError(
            f"The file from {url} does not match its checksum, so it was not used; {way_out}."
        ) from None
    except OSError as error:
        reason = error.strerror or "there is no connection, or the server refused"
        raise InputError(f"{url} could not be downloaded ({reason}); {way_out}.") from None
    return path
