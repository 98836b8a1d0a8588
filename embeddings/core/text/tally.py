"""Counts what tokenizing changed or left out of a file, for its receipt."""

from collections import Counter
from itertools import repeat

from embeddings.core import limits, wording
from embeddings.core.text import lexicon, orthography, personal, special_words
from embeddings.core.text.blocks import Block
from embeddings.core.text.readers.file import File
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.text.vocabulary import Vocabulary

_SAMPLE_CHARACTERS = 4_000
# A shorter file can lose most of its text to one address or tag.
_JUDGED_CHARACTERS = 200
_UNDECODABLE = "\ufffd"
# A text with none of these has nothing to count, and no token that needs its punctuation.
_SIGNS = (
    _UNDECODABLE.encode(),
    orthography.TATWEEL.encode(),
    orthography.HEBREW_QUOTE,
    *map(str.encode, special_words.ADDRESS_SIGNS),
)


class Tally:
    """Prepares one file's text for the vocabulary, and notes what tokenizing did to it."""

    def __init__(self, file: File, normalizer: Normalizer, vocabulary: Vocabulary) -> None:
        self.file, self.normalizer, self.vocabulary = file, normalizer, vocabulary
        self.counts: Counter[str] = Counter()
        self.elisions = normalizer.language_rules and orthography.elisions(normalizer.language)
        # The kind of the first personal item in the text. One is enough to advise masking.
        self.personal_kind: str | None = None

    def prepare(self, texts: list[str]) -> tuple[Block, Block]:
        """The texts as they are stored, and as `Vocabulary.simplify` gives them."""
        normalizer = self.normalizer
        utf8 = list(map(str.encode, texts, repeat("utf-8"), repeat("replace")))
        stored, punctuated = Block.of(utf8), []
        self.counts["stored bytes"] += len(stored.data)
        if not (self.personal_kind or self.file.options.mask):
            self.personal_kind = personal.first_certain("".join(texts))
        every_text = self.elisions or normalizer.replacements
        for number in range(len(texts)) if every_text else stored.holding(_SIGNS):
            self._count_signs(texts[number])
            text, replaced = normalizer.respell(texts[number])
            if replaced:
                self.counts["respelt"] += replaced
                utf8[number] = text.encode(errors="replace")
            if normalizer.needs_punctuation(text):
                self._count_addresses(text)
                punctuated.append(number)
        return stored, self.vocabulary.simplify(utf8, punctuated)

    def _count_signs(self, text: str) -> None:
        normalizer, counts = self.normalizer, self.counts
        if not text.isascii():
            counts["undecodable"] += text.count(_UNDECODABLE)
            counts["tatweel"] += normalizer.language_rules and text.count(orthography.TATWEEL)
        if self.elisions:
            counts["elisions"] += len(self.elisions.findall(text))

    def _count_addresses(self, text: str) -> None:
        if self.normalizer.web_addresses == "drop":
            addresses = special_words.ADDRESS.findall(text)
            self.counts["addresses"] += len(addresses)
            self.counts["address characters"] += sum(map(len, addresses))

    def write_notes(self, sample: str) -> None:
        """`sample` is the start of the file's text."""
        report, counts, vocabulary = self.file.report, self.counts, self.vocabulary
        if self.personal_kind:
            report.warnings.append(
                f"It has at least one {self.personal_kind}, which anyone who may read its passages "
                "will see; read it again with masking on to hide such things from them too."
            )
        if counts["undecodable"]:
            report.warnings.append(
                f"{wording.counted(counts['undecodable'], 'character')} came out unreadable; "
                "if they are many, name another encoding."
            )
        if counts["respelt"]:
            report.notes.append(f"Replaced {wording.counted(counts['respelt'], 'spelling')}.")
        if counts["elisions"]:
            report.notes.append(f"Split {wording.counted(counts['elisions'], 'elision')}.")
        if counts["addresses"]:
            addresses = wording.counted(counts["addresses"], "web address", "web addresses")
            report.notes.append(f"Left out {addresses}.")
        report.left_out(counts["tatweel"], "tatweel stroke")
        report.left_out(vocabulary.controls, "control character")
        too_long = f"of more than {limits.TOKEN_CHARACTERS} characters"
        report.left_out(vocabulary.overlong, "token", too_long, warn=True)
        report.left_out(vocabulary.stopped, "stop word")
        self._advise(sample[:_SAMPLE_CHARACTERS])
        unused = counts["address characters"] + vocabulary.controls
        removed, kept = self.file.removed_characters + unused, counts["stored bytes"] - unused
        if removed > max(kept, _JUDGED_CHARACTERS):
            report.warnings.append(
                f"Cleaning removed about {removed / (removed + kept):.0%} of it; check the "
                "preview, and turn off any clean-up that took too much."
            )

    def _advise(self, sample: str) -> None:
        normalizer, report = self.normalizer, self.file.report
        if normalizer.lemmas and not lexicon.covers(normalizer.language):
            report.warnings.append("No lemmas are known for its language; set the language.")
        if normalizer.tokenizer == "letters":
            if sum(map(str.isalpha, sample)) > 2 * sum(map(len, normalizer.split(sample))):
                report.warnings.append(
                    "Most of its letters are not a–z, so the letters tokenizer removed them; "
                    "choose the words tokenizer."
                )
            return
        keeps_them = normalizer.social_words or normalizer.tokenizer == "whitespace"
        if not keeps_them and special_words.SOCIAL.search(sample):
            report.notes.append("It has emoji, hashtags or mentions, which can be kept as words.")
