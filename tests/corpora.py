"""Fixtures that give the tests their texts and corpora.

`articles` and `news` are Firth's own samples, and `topics` is made up, so they are always there.
Use `shared` and `shakespeare` only for figures that belong to one corpus, since they may skip.
"""

import pytest

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.run import Run
from embeddings.core.text import wikipedia_sample
from embeddings.core.text.encoder import encode
from embeddings.core.text.options import TEXT_PRESETS, TextOptions
from embeddings.core.text.samples import SAMPLES
from tests import data, skipping
from tests.asking import trained


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Encode texts, bytes, files or (name, content) pairs as one corpus."""

    def read(*contents, **options):
        folder, sources = tmp_path_factory.mktemp("corpus"), []
        for number, content in enumerate(contents):
            name, content = (
                content if isinstance(content, tuple) else (f"file{number}.txt", content)
            )
            path = content
            if isinstance(content, str | bytes):
                path = folder / name
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            sources.append(Source(path.name, path))
        return encode(sources, TextOptions.parse(options), folder, Run())

    return read


@pytest.fixture(scope="session")
def topics(read):
    return read(data.topic_text(), documents="line")


@pytest.fixture(scope="session")
def news_file(tmp_path_factory):
    """60,000 words of news, one story on each line."""
    return SAMPLES["news"].source(tmp_path_factory.mktemp("samples")).path


@pytest.fixture(scope="session")
def news(read, news_file):
    return read(news_file, documents="line")


@pytest.fixture(scope="session")
def articles_file(tmp_path_factory):
    """400,000 words of Wikipedia, one paragraph on each line."""
    path = tmp_path_factory.mktemp("samples") / "wikipedia-articles.txt"
    path.write_bytes("\n".join(wikipedia_sample.articles().values()).encode())
    return path


@pytest.fixture(scope="session")
def articles_text(articles_file):
    return articles_file.read_text("utf-8")


@pytest.fixture(scope="session")
def articles(read, articles_file):
    return read(articles_file, documents="line")


@pytest.fixture(scope="session")
def article_vectors(articles):
    return trained(articles, "ppmi-svd").vectors


@pytest.fixture(scope="session")
def shared():
    """Gives the path of a file in the folder of real corpora, or skips the test."""

    def path(name):
        if not (data.FOLDER / name).exists():
            skipping.skip(skipping.DATA, f"{name} is not in {data.FOLDER}")
        return data.FOLDER / name

    return path


@pytest.fixture(scope="session")
def shakespeare_file(pytestconfig):
    """Taken from the folder of real corpora, or else downloaded once into pytest's cache."""
    try:
        sample = SAMPLES["tiny-shakespeare"]
        return sample.source(pytestconfig.cache.mkdir("samples"), [data.FOLDER]).path
    except InputError:
        pass
    skipping.skip(skipping.DATA, f"Tiny Shakespeare is not in {data.FOLDER}, and did not download")


@pytest.fixture(scope="session")
def shakespeare(read, shakespeare_file):
    return read(shakespeare_file, **TEXT_PRESETS["textbook"])
