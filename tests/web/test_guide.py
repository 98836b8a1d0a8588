from django.utils.html import escape

from embeddings.models import Job
from embeddings.views.guide import STEPS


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
        found[step.tab] = owner.get(url).context["data"]
        assert not found[step.tab].get("missing"), step.title
    assert len(found) == len(STEPS)
    assert "plato" in [row["word"] for row in found["neighbors"]["neighbors"]]
    assert found["projection"]["purity"]["share"] > 0.85
    senses = [set(sense["words"]) for sense in found["senses"]["senses"]]
    assert any(sense & {"zeus", "god", "delphi", "epithets", "prophecy"} for sense in senses), (
        senses
    )
    assert any(
        sense & {"lunar", "nasa", "mission", "astronauts", "spacecraft", "crew"} for sense in senses
    ), senses
