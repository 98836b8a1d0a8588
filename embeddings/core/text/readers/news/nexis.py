"""The layouts of Nexis Uni, and of the LexisNexis that came before it."""

import re
from itertools import chain

from embeddings.core.text.catalog import Row
from embeddings.core.text.readers.news.article import (
    COPYRIGHT,
    Layout,
    Lines,
    date_in,
    paragraphs_of,
    row_of,
)

_LENGTH = "length|länge|longueur|lengte|longitud|lunghezza"
_AUTHOR = "byline|autor|auteur|autore"
_SECTION = "section|rubrik|rubrique|sección|sezione|sectie"
_BODY = "body|text|textkörper|corps|texte|cuerpo|corpo|hoofdtekst"
# The fields that never occur in an article's own text, and so end it.
_LAST = (
    "load-date|date-chargement|publication-type|type-publication|publikationstyp|journal-code"
    "|(?-i:GRAPHIC|GRAFIK|GRAPHIQUE)"
)
_OTHER = (
    "headline|überschrift|titre|dateline|highlight|origine-depeche|encart|source|edition|series|name"
    "|anchors?|guests?|reporters?|language|sprache|langue|taal|idioma|update|url|type|document-type"
    "|pub-type|subject|sujet|thema|industry|organization|company|societe|ticker|person|geographic"
    "|country|state|city|region|distribution|correction|correction-date|notes"
)
_FIELD = re.compile(rf"(?i)({_LENGTH}|{_AUTHOR}|{_SECTION}|{_LAST}|{_OTHER}|body) ?:\s*(.*)")
_ENDS_BODY = re.compile(rf"(?i)({_LAST}) ?:")
_IS_LENGTH = re.compile(rf"(?i)({_LENGTH}) ?:\s*\d")
_IS_BODY = re.compile(rf"(?i)({_BODY}):?$")
_HEADING_AFTER_BODY = re.compile(r"Graphic|Grafik|Graphique|Classification|Klassifizierung")
_END = (
    "End of Document|Ende des Dokuments|Fin du document|Einde van (het )?document"
    "|Fin del documento|Fine del documento|Fim do documento"
)
_START = (
    r"(FOCUS - )?\d+ (of|von|van|de|sur|di) \d+ DO[CK]UMENT[A-Z]*"
    r"|Do[ck]umento? \d+ (of|von|van|de|sur|di) \d+"
)
_MOST_HEADER_PARAGRAPHS = 25
_MOST_HEADLINE_LINES = 3


def _value(header: list[Lines], names: str) -> str:
    fields = filter(None, (_FIELD.match(" ".join(paragraph)) for paragraph in header))
    return next((field[2] for field in fields if re.fullmatch(f"(?i){names}", field[1])), "")


def _is_field(paragraph: Lines, capitals: bool) -> bool:
    field = _FIELD.match(paragraph[0])
    return bool(field and (field[1].isupper() or not capitals))


def _without_footer(body: list[Lines], capitals: bool) -> list[Lines]:
    def ends_body(n: int) -> bool:
        if heading := _HEADING_AFTER_BODY.fullmatch(body[n][0]):
            # An article may have a section on classification, which no field follows.
            following = [*body[n][1:], *chain(*body[n + 1 : n + 2]), ""][0]
            return heading[0].startswith("G") or bool(_FIELD.match(following))
        return bool(_ENDS_BODY.match(body[n][0])) and _is_field(body[n], capitals)

    def is_footer(paragraph: Lines) -> bool:
        # Only its capitals tell a field from a last paragraph that begins with "Update:".
        is_field = _is_field(paragraph, capitals=True) or paragraph[0].startswith("Language:")
        return is_field or bool(COPYRIGHT.match(paragraph[0]))

    end = next(filter(ends_body, range(len(body))), len(body))
    while end and is_footer(body[end - 1]):
        end -= 1
    return body[:end]


def _row(headline: Lines, header: list[Lines], body: list[Lines], date: str, source: str) -> Row:
    section = re.split(r"(?i);|\b(?:pg|blz|s)\. ", _value(header, _SECTION))[0].strip()
    author = re.sub(r"(?i)^by ", "", _value(header, _AUTHOR))
    headline = [line for line in headline if line != "No Headline In Original"]
    return row_of(headline, body, date=date, publication=source, author=author, section=section)


def _split_at_labels(lines: Lines) -> list[Lines]:
    """A field or a heading begins a paragraph even if no blank line comes before it."""
    paragraphs: list[Lines] = []
    for paragraph in paragraphs_of(lines):
        for number, line in enumerate(paragraph):
            is_label = _ENDS_BODY.match(line) or (_FIELD.match(line) and _FIELD.match(paragraph[0]))
            if is_label or not number:
                paragraphs.append([])
            paragraphs[-1].append(line)
    return paragraphs


def _current(lines: Lines) -> tuple[Row, Lines] | None:
    """The headline, publication, date, copyright and fields come first, and then "Body"."""
    filled = [n for n, line in enumerate(lines) if line]
    anchor = next((n for n in filled if _IS_LENGTH.match(lines[n]) or lines[n] == "Body"), None)
    if anchor is None or sum(line.startswith("Load-Date:") for line in lines) > 1:
        return None
    above = [n for n in filled if n < anchor][-_MOST_HEADER_PARAGRAPHS:]
    dated = next((n for n in reversed(above[1:]) if date_in(lines[n])), None)
    # Magazines have dates such as "Spring 2019".
    dated = dated or next((n for n in reversed(above[1:]) if _is_issue(lines[n])), None)
    if dated is None:
        return None
    *top, source = (n for n in filled if n < dated)
    below = [n for n in filled if n >= anchor]
    label = next((n for n in below[:_MOST_HEADER_PARAGRAPHS] if _IS_BODY.match(lines[n])), None)
    start = label + 1 if label else next((n for n in below if not _FIELD.match(lines[n])), None)
    start = start or len(lines)
    headline = top if len(top) <= _MOST_HEADLINE_LINES else top[-1:]
    header = [[line] for line in lines[dated:start]]
    body = _without_footer(_split_at_labels(lines[start:]), capitals=False)
    date = date_in(lines[dated]) or lines[dated].split()[-1]
    row = _row([lines[n] for n in headline], header, body, date, lines[source])
    return row, lines[: headline[0] if headline else source]


def _is_issue(line: str) -> bool:
    return bool(re.fullmatch(r"[^\d:]{3,30} \d{4}", line)) and not COPYRIGHT.match(line)


def _older(lines: Lines) -> tuple[Row, Lines] | None:
    """The publication, date, headline and fields come first. The fields' names are in capitals."""
    if sum(line.startswith("LOAD-DATE:") for line in lines) > 1:
        return None
    paragraphs = _split_at_labels(lines)
    top = [
        (number, line)
        for number, paragraph in enumerate(paragraphs[:_MOST_HEADER_PARAGRAPHS])
        for line in paragraph
        if not COPYRIGHT.match(line)
    ][:8]
    dated = next((n for n in range(1, len(top)) if date_in(top[n][1]) or _is_issue(top[n][1])), 0)
    if not dated:
        return None
    after, date = top[dated]
    rest = paragraphs[after + 1 :]
    fields = [n for n in range(min(len(rest), 6)) if _is_field(rest[n], capitals=True)]
    has_header = fields and not _ENDS_BODY.match(rest[fields[0]][0])
    start = end = fields[0] if has_header else 1
    lengths = (n for n, each in enumerate(rest[:12]) if _IS_LENGTH.match(each[0]))
    end = max(end, next(lengths, 0))
    while end < len(rest) and _is_field(rest[end], capitals=True):
        end += 1
        # The oldest exports put a label before the text.
        if rest[end - 1][0].startswith("BODY:"):
            rest.insert(end, [rest[end - 1][0].removeprefix("BODY:"), *rest[end - 1][1:]])
            break
    header = rest[start:end]
    labelled = _value(header, "headline|überschrift|titre")
    headline = [labelled] if labelled else list(chain(*rest[max(0, start - 1) : start]))
    body = _without_footer(rest[end:], capitals=True)
    return _row(headline, header, body, date_in(date) or date.split()[-1], top[0][1]), []


def has_footer(lines: Lines) -> bool:
    last = [line for line in lines if line][-3:]
    is_marked = any(_ENDS_BODY.match(line) or COPYRIGHT.match(line) for line in last)
    return is_marked or _is_field(last[-1:], capitals=True)


CURRENT = Layout(
    "Nexis Uni",
    re.compile(_END),
    True,
    re.compile(rf"(?m)^({_END})$|^Length: \d+ words$(?s:.{{0,3000}}?)^Body$"),
    _current,
)
OLDER = Layout("LexisNexis", re.compile(_START), False, re.compile(rf"(?m)^({_START})$"), _older)
