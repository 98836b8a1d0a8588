import html
import re

from embeddings.models import Corpus

TABLE = "id,question,answer\n" + "".join(
    f"{n},how do I reset the password of account {n},open the settings and choose a new one {n}\n"
    for n in range(4)
)


def test_the_page_asks_about_a_close_text_column_and_keeps_the_other_options(owner, work):
    address = owner.upload(TABLE, format="csv", stop_words="the\nof", mask="on").url
    work()
    first = Corpus.objects.get()
    forms = re.findall(r"(?s)<form.*?</form>", owner.get(address).text)
    (form,) = [each for each in forms if "Which column" in each]
    # Of the buttons, which share a name, the last one reads both columns.
    sent = {name: html.unescape(v) for name, v in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
    again = owner.post(re.search(r'action="([^"]+)"', form)[1], sent).url
    work()
    second = Corpus.objects.exclude(id=first.id).get()
    assert set(second.text_options.text_column.split(", ")) == {"question", "answer"}
    assert second.text_options.model_copy(update={"text_column": "auto"}) == first.text_options
    assert "Which column" not in owner.get(again).text
