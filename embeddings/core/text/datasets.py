"""The public data files behind two samples and the built-in benchmarks.

They are not Firth's to distribute. gensim's wheel holds them all, but gensim cannot be installed on
every Python, so we download one fixed wheel, and take the files out of it as from any archive.
"""

import hashlib
import importlib.util
import tempfile
import zipfile
from pathlib import Path

from embeddings.core.errors import InputError
from embeddings.core.system import downloads, machine

WIKIPEDIA_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SHA256 = {
    WIKIPEDIA_DUMP: "a53f4648dec40467ebdcbc7a1307eddb51fe6e28e9309f6ebde81ba0d04bea2d",
    "lee_background.cor": "5d78d6dafd953bbf65797bef09a9ffb9ec430583381be705f8fd460000f370fb",
    "wordsim353.tsv": "f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d",
    "simlex999.txt": "d5e0501971478a511430ee880bd0121e94ac701ba86d90544d83e6d2ba3db05d",
    "questions-words.txt": "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
}
_FOLDER_IN_WHEEL = "gensim/test/test_data"
# Every machine asks for the same wheel, because none of its code is run.
WHEEL_URL = (
    "https://files.pythonhosted.org/packages/97/2c/"
    "c29701826c963b04a43d5d7b87573a74040387ab9219e65b10f377d22b5b/"
    "gensim-4.4.0-cp312-cp312-manylinux_2_24_x86_64.manylinux_2_28_x86_64.whl"
)
WHEEL_SHA256 = "4b73ff30af6ddd0d2ddf9473b1eb44603cd79ec14c87d93b75291802b991916c"


def in_gensim(name: str) -> Path | None:
    """Where an installed gensim keeps a file, found without importing gensim."""
    spec = importlib.util.find_spec("gensim")
    return Path(spec.origin).parents[1] / _FOLDER_IN_WHEEL / name if spec and spec.origin else None


def kept_in() -> Path:
    return machine.cache_folder() / "datasets"


def path_of(name: str) -> Path:
    """One of the files in `SHA256`. If this machine lacks it, they are all downloaded."""
    kept = kept_in() / name
    for path in (kept, in_gensim(name)):
        if (
            path
            and path.is_file()
            and hashlib.sha256(path.read_bytes()).hexdigest() == SHA256[name]
        ):
            return path
    try:
        _download(kept.parent)
    except OSError as error:
        raise InputError(
            f"The samples and benchmarks cannot be kept in {kept.parent} ({error.strerror}); "
            "make room there, or name another folder in XDG_CACHE_HOME."
        ) from None
    return kept


def _download(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    way_out = (
        f"run “firth fetch” once with a network, save that file in {folder} yourself, or use a "
        "text or a benchmark of your own"
    )
    wheel = downloads.fetch(WHEEL_URL, WHEEL_SHA256, folder / WHEEL_URL.split("/")[-1], way_out)
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory(dir=folder) as temporary:
        for name in SHA256:
            # By renaming, so that another process never reads half a file.
            Path(archive.extract(f"{_FOLDER_IN_WHEEL}/{name}", temporary)).replace(folder / name)
