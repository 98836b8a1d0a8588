"""Large and slow uploads, against the real web server."""

import time

import pytest
import requests

from tests.portal import Portal, Visitor, wait_for


@pytest.fixture(scope="module")
def visitor(tmp_path_factory):
    with Portal(tmp_path_factory.mktemp("portal")).running() as portal:
        yield Visitor(portal)


class Trickle:
    def __init__(self, body, seconds):
        self.body, self.pause = body, seconds / 20

    def __len__(self):
        return len(self.body)

    def __iter__(self):
        size = len(self.body) // 20 + 1
        for start in range(0, len(self.body), size):
            time.sleep(self.pause)
            yield self.body[start : start + size]


# gunicorn's default worker would be killed after 30 seconds.
@pytest.mark.parametrize(
    ("count", "seconds"), [(300, 3), pytest.param(10_000, 45, marks=pytest.mark.accept)]
)
def test_many_files_and_a_long_paste_sent_slowly(visitor, count, seconds):
    files = [("files", (f"{n}.txt", f"file number {n}")) for n in range(count)]
    fields = {"csrfmiddlewaretoken": visitor.cookies["firth_csrf"], "text": "word " * 10**6}
    request = visitor.prepare_request(
        requests.Request("POST", f"{visitor.base}/corpora/new/", data=fields, files=files)
    )
    request.body = Trickle(request.body, seconds)
    url = visitor.send(request).url
    wait_for(lambda: f"{10**6 + 3 * count:,}" in visitor.get(url).text)
