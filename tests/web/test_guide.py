import pytest
from django.utils.html import escape

from embeddings.models import Job, VectorSet
from embeddings.views.guide import STEPS


@pytest.mark.slow
def test_every_step_opens_a_real_result_that_bears_out_its_text(owner, work):
    assert not any(url for _, url in owner.get("/guide/").context["steps"])
    for _ in range(2):
        owner.post("/guide/")
    work()
    assert Job.objects.filter(kind="train").count() == 1
    found = {}
    for step, url in owner.get("/guide/").context["steps"]:
        owner.get(url)
        work()
        assert escape(step.text) in owner.get(url).text
        found[step.tab] = owner.get(url).context["result"].model_dump()
        assert not found[step.tab].get("missing"), step.title
    assert len(found) == len(STEPS)
    assert "plato" in [row["word"] for row in found["neighbors"]["neighbors"]]
    article = found["why"]["sources"][0]
    assert article["name"].endswith("Aristotle.txt")
    assert article["share"] > 0.7
    # Words of a kind gather: the share is nearer to all of them than to what chance would give.
    purity = found["projection"]["purity"]
    assert purity["share"] > (1 + purity["chance"]) / 2
    senses = [set(sense["words"]) for sense in found["senses"]["senses"]]
    vectors = VectorSet.objects.get().open()
    for word in ("zeus", "lunar"):
        cosines = vectors.cosines(vectors.row(vectors.index[word]))
        near = {vectors.words[i] for i in cosines.argsort()[-300:]}
        assert any(len(sense & near) >= 3 for sense in senses), (word, senses)


def test_renaming_the_guides_vectors_keeps_the_guide(world, owner):
    page = f"{world.url}/provenance/"
    assert "Guide, step" not in owner.get(page).text
    Job.objects.filter(id=world.vectors.job_id).update(name="The guide's vectors")
    owner.post(f"{world.url}/rename/", {"name": "Mine"})
    assert "Guide, step 8" in owner.get(page).text


@pytest.mark.accept
def test_the_guide_ends_with_a_study_that_bears_out_its_question(owner, work):
    owner.post("/guide/", {"study": ""})
    work()
    owner.get(url := owner.get("/guide/").context["study_url"])
    work()
    found = owner.get(url).context["result"].model_dump()
    thrift, growth = (
        [row["cosines"][n] for row in found["periods"] if row["cosines"]] for n in (0, 1)
    )
    assert thrift[1]["cosine"] > thrift[-1]["cosine"]
    assert growth[1]["cosine"] < growth[-1]["cosine"]
    assert found["sentence"].startswith("The contexts of “economy” changed over time")
