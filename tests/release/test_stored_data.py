"""A release's data folder and backup open with today's code, and give the release's answers."""

import math

import pytest

from tests.release import answers, archives, classroom, process, records

pytestmark = pytest.mark.slow

FOLDERS = sorted(path.parent.name for path in archives.STORED.glob("*/expected.json"))
CLASSROOMS = [name for name in FOLDERS if name.endswith("-classroom")]
RELEASES = [name for name in FOLDERS if name not in CLASSROOMS]
OPENERS = {"data folder": archives.open_data_folder, "backup": archives.restore_backup}


class Portal:
    """A data folder or a backup, opened and asked every question once."""

    def __init__(self, release, source, temporary, module):
        self.source = source
        expected = records.read(archives.STORED / release / "expected.json")
        self.data_dir = OPENERS[source](process.TODAY, archives.STORED / release, temporary)
        self.released = expected["answers"]
        for name in answers.CORRECTED_RESULTS:
            self.released.get("kept results", {}).pop(name, None)
        self.today = answers.ask_everything(
            process.TODAY, self.data_dir, expected["stored"], module
        )

    def answer(self, topic):
        if isinstance(self.today[topic], str):
            pytest.fail(self.today[topic], pytrace=False)
        return self.today[topic]


def cases(releases, usual):
    """CI opens each release in one way, and between them the releases try both."""
    return [
        pytest.param((release, source), marks=() if source == usual else pytest.mark.accept)
        for release in releases
        for source in OPENERS
    ]


@pytest.fixture(scope="module", params=cases(RELEASES, "data folder"), ids=" ".join)
def portal(request, tmp_path_factory):
    return Portal(*request.param, tmp_path_factory.mktemp("release"), "answers")


@pytest.fixture(scope="module", params=cases(CLASSROOMS, "backup"), ids=" ".join)
def school(request, tmp_path_factory):
    return Portal(*request.param, tmp_path_factory.mktemp("release"), "classroom")


def differences(released, today, at):
    """Today's answer may have further keys, and its floats may differ by rounding."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            if key in today:
                yield from differences(value, today[key], f"{at} > {key}")
            else:
                yield f"{at} > {key} is gone"
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for number, pair in enumerate(zip(released, today, strict=True)):
            yield from differences(*pair, f"{at} > {number}")
    elif released != today and not _close(released, today):
        yield f"{at} was {released!r} and is now {today!r}"


def _close(a, b):
    floats = isinstance(a, float) and isinstance(b, float)
    return floats and math.isclose(a, b, rel_tol=1e-4, abs_tol=1e-5)


def check(portal, topic):
    if faults := list(differences(portal.released[topic], portal.answer(topic), topic)):
        pytest.fail("\n".join(["These answers have changed:", *faults]), pytrace=False)


@pytest.mark.parametrize("topic", [topic for topic in answers.TOPICS if topic != "checkpoint"])
def test_the_answers_are_those_of_the_release(portal, topic):
    check(portal, topic)


@pytest.mark.parametrize("topic", classroom.TOPICS)
def test_a_class_keeps_its_work(school, topic):
    check(school, topic)


def test_an_interrupted_job_resumes_from_its_checkpoint(portal):
    released, today = portal.released["checkpoint"], portal.answer("checkpoint")
    # A backup holds no checkpoints, so there the job starts again.
    assert today["resumed after"] == (None if portal.source == "backup" else 1)
    # Rounding differs between processors, and training lets the differences grow.
    assert today["losses"] == pytest.approx(released["losses"], rel=0.02)


def test_every_stored_file_matches_its_checksum(portal):
    """The command exits with an error otherwise, which `manage` raises."""
    process.manage(process.TODAY, portal.data_dir, "verify")


def test_both_releases_are_among_those_opened():
    """Without their folders the tests above would be skipped, and would not fail."""
    assert "0.1.0" in RELEASES
    assert "1f097b7-classroom" in CLASSROOMS


def test_only_added_keys_and_rounding_are_forgiven():
    released = {"words": ["a", "b"], "cosine": 0.5, "count": 100_000, "rows": [{"rank": 1}]}
    extended = released | {"cosine": 0.500001, "rows": [{"rank": 1, "new": 2}], "new": 3}
    assert not list(differences(released, extended, "x"))
    changed = {"words": ["a", "b", "c"], "cosine": 0.501, "count": 100_001, "rows": [{}]}
    assert list(differences(released, changed, "x")) == [
        "x > words was ['a', 'b'] and is now ['a', 'b', 'c']",
        "x > cosine was 0.5 and is now 0.501",
        "x > count was 100000 and is now 100001",
        "x > rows > 0 > rank is gone",
    ]
