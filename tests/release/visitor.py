"""Uses a portal over HTTP without a server, inside a process that `process.call` started."""

import io
from contextlib import suppress
from html.parser import HTMLParser
from importlib import import_module

import django
from django.test import Client


class Visitor(Client):
    def __init__(self, key=""):
        django.setup()
        super().__init__(headers={"host": "localhost"})
        self.key = key
        # A report's download waits for a worker. The releases that are recorded had no such wait.
        with suppress(ImportError):
            import_module("embeddings.services.reports.written")._pause = _run_short_jobs

    def sign_in(self, username, password):
        """Whether the password was accepted."""
        response = self.post("/sign-in/", {"username": username, "password": password})
        return response.status_code == 302

    def api(self, verb, path, data=None, **more):
        send = getattr(self, verb)
        return send(
            f"/api/v1/{path}", data, headers={"authorization": f"Bearer {self.key}"}, **more
        )

    def read(self, path, **query):
        return checked(self.api("get", path, query), 200).json()

    def create(self, path, **body):
        return checked(self.api("post", path, body, content_type="application/json"), 201).json()

    def upload(self, path, file_name, content, **fields):
        file = io.BytesIO(content)
        file.name = file_name
        return checked(self.api("post", path, {"files": file, **fields}), 201).json()

    def send_form(self, page, action):
        """Send a page's form with its fields unchanged, as a browser would."""
        form = _Form(action)
        form.feed(checked(self.get(page), 200).text)
        assert form.values, f"{page} has no form for {action}"
        return self.post(action, form.values)


def checked(response, status):
    path = response.request["PATH_INFO"]
    assert response.status_code == status, f"{path}: {response.status_code} {body(response)[:500]}"
    return response


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def _run_short_jobs():
    import_module("embeddings.jobs.runner").work("short")


def run_jobs():
    from embeddings.jobs.runner import work

    for lane in ("short", "long", "short"):
        work(lane)


class _Form(HTMLParser):
    def __init__(self, action):
        super().__init__()
        self.action, self.inside, self.values = action, False, {}
        self.select = self.textarea = None

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, value = attributes.get("name"), attributes.get("value")
        if tag == "form":
            self.inside = attributes.get("action") == self.action
        elif not self.inside or "disabled" in attributes:
            return
        elif tag == "input" and attributes.get("type") in ("checkbox", "radio"):
            if "checked" in attributes:
                self.values[name] = value or "on"
        elif tag == "input" and name:
            self.values[name] = value or ""
        elif tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in attributes or self.select not in self.values):
            self.values[self.select] = value
        elif tag == "textarea":
            self.textarea, self.values[name] = name, ""

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.textarea = None
        self.inside = self.inside and tag != "form"
