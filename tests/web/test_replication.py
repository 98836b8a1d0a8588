"""The zip for replication, whose notebook is run in a process of its own."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from embeddings.analyses.registry import ANALYSES
from embeddings.models import Benchmark, Corpus, VectorSet
from tests import data
from tests.web.questions import question
from tests.web.reporting import add, run_notebook, trained, unzipped

pytestmark = pytest.mark.slow


def package(member, report, query=""):
    return unzipped(member.get(f"/reports/{report.id}/download.zip?{query}").getvalue())


def test_the_notebook_gets_the_reports_numbers(owner, work, tmp_path):
    texts = data.topic_text(320).splitlines()
    # The files are not in the order of their names, and their parties are in a sheet.
    files = [SimpleUploadedFile(f"{n}.txt", "\n".join(texts[n::8]).encode()) for n in range(8)][
        ::-1
    ]
    owner.post("/corpora/new/", {"files": files, "lowercase": "on", "documents": "line"})
    work()
    corpus = Corpus.objects.get()
    sheet = "file,party\n" + "".join(f"{n}.txt,{'AB'[n % 2]}\n" for n in range(8))
    owner.post(
        f"/corpora/{corpus.id}/metadata/", {"files": SimpleUploadedFile("s.csv", sheet.encode())}
    )
    owner.train(corpus, dim=8)
    work()
    repeats = VectorSet.objects.first()
    owner.post(f"/vector-sets/{repeats.id}/resamples/", {"runs": 2})
    owner.train(corpus, dim=4)
    work()
    varies = VectorSet.objects.get(dim=4)
    VectorSet.objects.filter(dim=4).update(training=varies.training | {"repeatable": False})
    fruit = data.TOPICS["fruit"]
    pairs = "".join(
        f"{a},{b},{n % 7}\n"
        for n, (a, b) in enumerate((a, b) for a in fruit for b in fruit if a < b)
    )
    owner.post(
        f"/vector-sets/{varies.id}/benchmarks/",
        {"files": SimpleUploadedFile("b.csv", pairs.encode())},
    )

    report = add(owner, work, repeats, "groups", "word=apple&by=party&words=pear")
    add(owner, work, varies, "neighbors", "word=apple", report)
    add(owner, work, varies, "evaluate", f"benchmark={Benchmark.objects.get().id}", report)
    add(owner, work, repeats, "compare", f"word=apple&others={varies.id}", report)
    add(owner, work, repeats, "stability", "word=apple", report)

    files = package(owner, report, "text=on")
    assert corpus.open().checksum in files["checksums.csv"].decode()
    # Only the run that does not repeat needs its file.
    del files["vectors/1.npz"]
    ran = run_notebook(files, tmp_path / "with")
    assert "The same numbers: [1, 2, 3, 4, 5]. Skipped: []." in ran.stdout, ran.stderr

    files = package(owner, report)
    assert not [name for name in files if name.startswith("text/")]
    table = files["tables/finding-5-neighbors.csv"].decode()
    files["tables/finding-5-neighbors.csv"] = table.replace(",0.", ",0.1", 1).encode()
    ran = run_notebook(files, tmp_path / "without")
    assert "The text is not here" in ran.stdout
    assert "Finding 5 differs in Neighbors, cosine" in ran.stderr


def test_files_that_share_a_name_keep_it_and_a_zip_says_what_it_skips(owner, work, tmp_path):
    texts = data.topic_text(320).splitlines()
    names = ["a.txt", "b.txt", "a.txt", "B.txt"]
    files = [
        SimpleUploadedFile(name, "\n".join(texts[n::4]).encode()) for n, name in enumerate(names)
    ]
    owner.post("/corpora/new/", {"files": files, "lowercase": "on", "documents": "line"})
    work()
    owner.train(Corpus.objects.get(), dim=8)
    work()
    vectors = VectorSet.objects.get()
    report = add(owner, work, vectors, "neighbors", "word=apple")
    add(owner, work, vectors, "groups", "word=the&by=file", report)

    files = package(owner, report, "text=on")
    assert len({name.casefold() for name in files}) == len(files)
    assert "cannot remake" not in files["README.txt"].decode()
    ran = run_notebook(files, tmp_path / "with")
    assert "The same numbers: [1, 2]. Skipped: []." in ran.stdout, ran.stderr

    files, page = package(owner, report), owner.get(report.get_absolute_url())
    for text in (page.text, files["README.txt"].decode(), files["replication.ipynb"].decode()):
        assert "cannot remake finding 2" in text


@pytest.mark.accept
def test_every_analysis_replicates(world, owner, work, tmp_path):
    dated = trained(owner, work, data.speech_table())
    started = trained(
        owner, work, data.topic_table(200), method="cbow", start_from=world.vectors.id
    )
    vectors = trained(owner, work, data.topic_table(300), method="skipgram")
    owner.post(f"/vector-sets/{vectors.id}/resamples/", {"runs": 2})
    owner.train(vectors.corpus, "elmo", dim=8, epochs=1)
    work()
    network = VectorSet.objects.listed().first()
    owner.train(vectors.corpus, dim=3)
    work()
    other, report = VectorSet.objects.get(dim=3), None
    for tab in ANALYSES:
        asked = {"timeline": dated, "contextual": network, "moved": started}.get(tab, vectors)
        report = add(owner, work, asked, tab, question(tab, other.id), report)
    ran = run_notebook(package(owner, report, "text=on"), tmp_path / "all")
    assert f"{list(range(1, len(ANALYSES) + 1))}. Skipped: []." in ran.stdout, ran.stderr
