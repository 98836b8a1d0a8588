"""Makes a release's data folder and backup, and records its answers, for test_stored_data.py.

To add a release, export it and run this from the top of today's checkout:

    mkdir ../release && git archive COMMIT | tar -x -C ../release
    python -m tests.release.make_fixtures ../release VERSION
    python -m tests.release.make_fixtures ../release VERSION --classroom

They write stored/VERSION/, with a set of each method, and stored/VERSION-classroom/, with reports
and a group. The tests open every folder there, so keep those of earlier releases.
The password, keys and tokens in expected.json open nothing but that archive.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.release import answers, archives, classroom, filling, process, records


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def make(checkout, folder, temporary, fill, topics):
    data_dir, backup = temporary / "data", temporary / "backup.tar"
    keys = {
        name: process.manage(checkout, data_dir, "api-key", name).strip() for name in ("ada", "ben")
    }
    stored = process.call(checkout, data_dir, fill, keys, FIRTH_CHECKPOINT_SECONDS="0")
    process.manage(checkout, data_dir, "backup", backup)
    folder.mkdir(parents=True)
    archives.pack(data_dir, backup, folder)

    # Asking changes a portal, so the answers come from a copy, opened as the tests open it.
    copy = archives.open_data_folder(checkout, folder, temporary / "copy")
    answered = answers.ask_everything(checkout, copy, stored, topics)
    if tracebacks := [answer for answer in answered.values() if isinstance(answer, str)]:
        sys.exit("\n".join(tracebacks))
    records.write(folder / "expected.json", {"stored": stored, "answers": _rounded(answered)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", type=Path, help="The folder that holds the release.")
    parser.add_argument("version", help="The name of the folder to write in stored/.")
    parser.add_argument("--classroom", action="store_true", help="Make the second portal.")
    arguments = parser.parse_args()
    name = f"{arguments.version}-classroom" if arguments.classroom else arguments.version
    scene = (classroom.fill, "classroom") if arguments.classroom else (filling.fill, "answers")
    if (folder := archives.STORED / name).exists():
        parser.error(f"{folder} exists already; name another version, or delete it first")
    with tempfile.TemporaryDirectory() as temporary:
        make(arguments.checkout.resolve(), folder, Path(temporary), *scene)
