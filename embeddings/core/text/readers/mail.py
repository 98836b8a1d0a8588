"""EML files and mbox mailboxes, as a table of messages."""

import codecs
import email
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from functools import partial
from itertools import chain, pairwise
from typing import cast

from embeddings.core import limits, wording
from embeddings.core.text.catalog import Row
from embeddings.core.text.encoding import known_encoding
from embeddings.core.text.readers.file import File, Table
from embeddings.core.text.readers.mail_quotes import own_words, text_of_html

# The usual line that begins a message in a mailbox. A sentence that begins with "From" has no time.
_ENVELOPE = re.compile(rb"From \S.{0,200}? \w{3} +\w{3} +\d\d? +\d\d?:\d\d")
# Programs write that line in many other ways, and then it is known by the header that follows it.
_FIRST_HEADER = re.compile(rb"(?i)(from|date|to|subject|received|status|sender|\w+(-\w+)+):")
# A mailbox puts > before a line of a message that could be taken for the start of the next.
_ESCAPED_FROM = re.compile(rb">+From ")
_WORD = re.compile(r"[^\W\d_]+")
# A plain part of up to this many words may only say where to read the message.
_STUB_WORDS = 60
# It reads every header as plain text, so that a malformed address cannot fail a whole mailbox.
_HEADERS = HeaderRegistry(use_default_map=False)
# Mail programs name a smaller character set than they use.
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}


def _lines(file: File) -> Iterator[bytes]:
    """Each part of a mail has its own encoding, so the file is read as bytes. That fails only if an
    editor has saved it as UTF-16, or with the line ends of an old Mac."""
    if file.encoding.startswith(("utf-16", "utf-32")):
        return (f"{line}\n".encode() for line in file.lines())
    text = file.enter_context(io.TextIOWrapper(file.open_bytes(), "latin-1"))
    lines = iter(partial(text.readline, limits.CELL_CHARACTERS), "")
    return (line.encode("latin-1").removeprefix(codecs.BOM_UTF8) for line in lines)


def _messages(file: File) -> Iterator[Message]:
    held, is_mailbox = bytearray(), False
    for line, following in pairwise(chain(_lines(file), [b""])):
        if line.startswith(b"From ") and (
            not held or _ENVELOPE.match(line) or (is_mailbox and _FIRST_HEADER.match(following))
        ):
            if held:
                yield email.message_from_bytes(held)
            held.clear()
            is_mailbox = True
        # Apple Mail begins its files with their length.
        elif held or (line.strip() and not line.strip().isdigit()):
            if is_mailbox and _ESCAPED_FROM.match(line):
                line = line[1:]
            # Spaces after the = that wraps a quoted-printable line were added on the way.
            held += line.rstrip() + b"\n" if line.rstrip().endswith(b"=") else line
            file.check_record(len(held))
    if held:
        yield email.message_from_bytes(held)


def _decode(data: bytes, declared: str | None, file: File) -> str:
    encoding = known_encoding(declared or "") or "utf-8"
    # Text that is valid UTF-8 is hardly ever anything else, whatever it declares.
    for candidate in ["utf-8"] * (not data.isascii()) + [_SUPERSETS.get(encoding, encoding)]:
        with suppress(UnicodeError):
            return data.decode(candidate)
    return data.decode(file.encoding_of(data), "replace")


def _header(message: Message, name: str, file: File) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    data = " ".join(raw[:1000].split()).encode(errors="surrogateescape")
    text = _decode(data, None if data.isascii() else message.get_content_charset(), file)
    return str(_HEADERS(name, text)) if "=?" in text else text


def _best_form(forms: list[list[str]]) -> list[str]:
    """Of one text in several forms, RFC 2046 puts the most faithful last. The first marks its
    quotations and signature more plainly, so it is preferred if it says the same."""
    forms = [texts for texts in forms if any(map(str.strip, texts))] or [[]]
    plain, rich = (_WORD.findall(" ".join(texts).lower()) for texts in (forms[0], forms[-1]))
    says_the_same = (Counter(plain) & Counter(rich)).total() >= 0.9 * len(rich)
    # The last form can be the stub, as in a mail that is one picture.
    says_more = len(plain) > max(_STUB_WORDS, len(rich)) or len(rich) < 3
    return forms[0] if says_the_same or says_more else forms[-1]


def _texts(part: Message, counts: Counter[str], file: File) -> list[str]:
    """The parts that a mail program would show as the message."""
    kind = part.get_content_type()
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        inner = [each for each in part.get_payload() if isinstance(each, Message)]
        if kind != "multipart/alternative":
            return [text for each in inner for text in _texts(each, counts, file)]
        return _best_form([_texts(each, counts, file) for each in inner])
    if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        counts["attachments"] += 1
        return []
    # The email package does not decode a part if there is a space after its encoding's name.
    if transfer := part["content-transfer-encoding"]:
        part.replace_header("content-transfer-encoding", str(transfer).strip())
    data = cast(bytes, part.get_payload(decode=True))
    text = _decode(data, part.get_content_charset(), file).replace("\r\n", "\n")
    if str(part.get_param("delsp")).lower() == "yes":
        text = re.sub(r"(?m)^(?!-- $|>)(.*) \n", r"\1", text)
    return [text_of_html(text) if kind == "text/html" else text]


def _date(written: str) -> str:
    try:
        return parsedate_to_datetime(written).strftime("%Y-%m-%d %H:%M")
    except (ValueError, OverflowError):
        return written


def _speaker(sender: str) -> str:
    # Once it is decoded, a name such as "Doe, Ann" may have lost its quotes.
    name = sender.rpartition("<")[0].strip(" \"'")
    return name or next(filter(None, parseaddr(sender)), sender)


def _rows(file: File) -> Iterator[Row]:
    counts: Counter[str] = Counter()
    for message in _messages(file):
        text = "\n\n".join(_texts(message, counts, file))
        if file.options.drop_quotes:
            size = len(text)
            text, quoted, signed = own_words(text)
            file.removed_characters += size - len(text)
            counts.update(quotes=int(quoted), signatures=int(signed))
        cells = {
            "speaker": _speaker(_header(message, "from", file)),
            "date": _date(_header(message, "date", file)),
            "subject": _header(message, "subject", file),
            "label": _header(message, "x-gmail-labels", file),
        }
        yield {name: value for name, value in cells.items() if value} | {"text": text}
    if quotes := counts["quotes"]:
        messages = wording.counted(quotes, "message")
        file.report.notes.append(f"Left out the quoted or forwarded text in {messages}.")
    file.report.left_out(counts["signatures"], "signature")
    file.report.left_out(counts["attachments"], "attachment")


def read(file: File) -> Iterator[Table]:
    yield Table(_rows(file), text_column="text")
