"""TEI that is made of speeches, such as a parliament's sitting or a play, with a row for each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from xml.parsers import expat

from embeddings.core.text.catalog import Row
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.footnotes import Marks
from embeddings.core.text.readers.xml import Document, text_blocks, without_prefixes

_SPEECHES = ("u", "sp")
_NOT_SPOKEN = {
    "note", "stage", "speaker", "head", "kinesic", "vocal", "incident", "gap", "desc", "figure",
    "castList", "trailer", "set", "standOff", "facsimile", "sourceDoc", "listPerson",
}  # fmt: skip
_PEOPLE = ("person", "personGrp")
# Where a document may give its date, with the best place first. A play's setting is the time of its
# story, and the date in <publicationStmt> is that of the digital edition.
_DATE_PLACES = {
    "u": ("setting", "recording", "event", "creation", "sourceDesc", "docDate"),
    "sp": ("event", "creation", "sourceDesc", "docDate", "setting"),
}
_PLAY_EVENTS = ("print", "premiere", "written")
_DATE = re.compile(r"-?\d{4}(-\d\d){0,2}")
_JUDGED_CHARACTERS = 200_000


class _Speeches(Document):
    def __init__(self, file: File) -> None:
        super().__init__(Marks(file))
        self.file = file
        self.rows: list[Row] = []
        # The text of the current row from earlier blocks of the file, and its length.
        self.held: list[str] = []
        self.size = 0
        # The tag and attributes of each open speech. One may interrupt another.
        self.open: list[tuple[str, Row]] = []
        self.dates: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.person = self.date_place = ""
        self.is_germaparl = False
        # The text of the label, name or date that is being read, and the depth of its element.
        self.caught: list[str] = []
        self.caught_from = 0
        self.spoken = self.unspoken = 0

    def hides(self, tag: str) -> bool:
        return tag in _NOT_SPOKEN or super().hides(tag)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.hidden_from and (tag in _NOT_SPOKEN or self.path[-2:] == ["u", "seg"]):
            self.found.append("\n\n" if tag == "seg" else " ")
        super().start(tag, attributes)
        if tag in _SPEECHES and not self.hidden_from:
            self._end_row()
            self.open.append((tag, attributes))
        elif tag in ("TEI", "TEI.2"):
            self.dates = {}
        elif tag in _PEOPLE:
            self.person = without_prefixes(attributes).get("id", "")
        elif tag == "legislativePeriod":
            self.is_germaparl = True
        elif tag in ("date", "docDate", "event"):
            self._start_date(tag, attributes)
        elif (tag == "speaker" and self.open) or (tag == "persName" and self.path[-2] in _PEOPLE):
            self.caught, self.caught_from = [], len(self.path)

    def end(self, tag: str) -> None:
        if self.caught_from == len(self.path):
            self._keep(tag, " ".join("".join(self.caught).split()))
            self.caught_from = 0
        if tag in _SPEECHES and not self.hidden_from:
            self._end_row()
            self.open.pop()
        elif tag in ("p", "lg", "div", "text") and not self.open:
            self._end_row()
        super().end(tag)

    def text(self, text: str) -> None:
        if self.caught_from and len(self.caught) < 100:
            self.caught.append(f" {text}" if self.path[-1] == "surname" else text)
        if self.hidden_from or not self.is_tei:
            return
        if self.open:
            self.spoken += len(text.strip())
        elif "front" in self.path or "back" in self.path:
            return
        else:
            self.unspoken += len(text.strip())
        super().text(text)

    def _start_date(self, tag: str, attributes: dict[str, str]) -> None:
        places = [place for place in _DATE_PLACES["u"] if place in self.path]
        if self.is_germaparl:
            # GermaParl gives the sitting's date here, and the day of its download as the source's.
            places = ["event"] if "publicationStmt" in self.path else []
        elif "event" in places and attributes.get("type") not in _PLAY_EVENTS:
            return
        elif attributes.get("type") == "written":
            # As in DraCor, a play is dated by its first printing or performance if that is known.
            places = ["creation"]
        if not places or not {"person", "body", "back"}.isdisjoint(self.path):
            return
        self.date_place = places[0]
        names = ("when", "when-iso", "value", "from", "notBefore", "notAfter")
        if given := next(filter(None, map(attributes.get, names)), ""):
            self._keep(tag, given)
        else:
            self.caught, self.caught_from = [], len(self.path)

    def _keep(self, tag: str, text: str) -> None:
        if tag == "speaker":
            self.open[-1][1].setdefault("label", text.strip(" .:,"))
        elif tag == "persName":
            self.names.setdefault(self.person, text)
        elif date := _DATE.search(text):
            # Of several dates, such as a first printing's and a reprint's, the earliest counts.
            self.dates[self.date_place] = min(date[0], self.dates.get(self.date_place, "9999"))

    def hold(self, text: str) -> None:
        self.held.append(text)
        self.size += len(text)
        self.file.check_record(self.size)

    def _end_row(self) -> None:
        text = "".join(self.held + self.found).strip()
        self.held, self.size = [], 0
        self.found.clear()
        if not text:
            return
        tag, attributes = self.open[-1] if self.open else ("sp", {})
        who = attributes.get("who", "")
        # `who` is a list of references, or in older files a name.
        ids = [each.rpartition("#")[2] for each in who.split()] if "#" in who else [who]
        row = {
            "speaker": "; ".join(ids) or attributes.get("label", ""),
            "name": "; ".join(filter(None, map(self.names.get, filter(None, ids)))),
            "date": next(filter(None, map(self.dates.get, _DATE_PLACES[tag])), ""),
            "role": attributes.get("role") or _role(attributes.get("ana", "")),
            "party": attributes.get("party", ""),
        }
        if row["name"] == row["speaker"]:
            del row["name"]
        self.rows.append({name: cell for name, cell in row.items() if cell} | {"text": text})


def _role(analysis: str) -> str:
    """ParlaMint lists a speaker's role among other things, such as the speech's topics."""
    return next((role for role in ("chair", "regular", "guest") if f"#{role}" in analysis), "")


def recognizes(text: str, file: File) -> bool:
    """Whether most of the text is in speeches. A novel may hold a scene in dialogue too."""
    if text.lstrip()[:1] != "<" or not re.search(r"<(\w+:)?(TEI|teiCorpus)\b", text):
        return False
    speeches = _Speeches(file)
    # The reader reports a damaged file.
    with suppress(expat.ExpatError, ValueError):
        for _ in speeches.walk(text_blocks(file)):
            if speeches.spoken + speeches.unspoken > _JUDGED_CHARACTERS:
                break
    return speeches.spoken > speeches.unspoken


def _rows(file: File) -> Iterator[Row]:
    speeches, undated = _Speeches(file), False
    for text in speeches.walk(text_blocks(file)):
        undated |= any("date" not in row for row in speeches.rows)
        yield from speeches.rows
        speeches.rows.clear()
        speeches.hold(text)
    file.report.notes.append(
        "Notes, stage directions, speakers' labels, headings, and front and back matter are "
        "left out."
    )
    if undated:
        file.report.notes.append("Its header gives no date for some or all of the speeches.")
    speeches.write_notes(file)


def read(file: File) -> Iterator[Table]:
    yield Table(_rows(file), text_column="text")
