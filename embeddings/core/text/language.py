"""Which language a text is in, and that language's stop words."""

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from embeddings.core.text.tokenizers import Normalizer

_SAMPLE_CHARACTERS = 5_000
_FEWEST_CHARACTERS = 30


@cache
def _identifier() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)


def detect(text: str) -> str:
    """An ISO 639 code, or "" where the text is too short or too mixed to tell."""
    # From the middle, past any title page in another language.
    start = max(0, (len(text) - _SAMPLE_CHARACTERS) // 2)
    sample = text[start : start + _SAMPLE_CHARACTERS].encode(errors="replace").decode()
    if sum(map(str.isalpha, sample)) < _FEWEST_CHARACTERS:
        return ""
    language, confidence = _identifier().classify(sample)
    return str(language) if confidence > 0.5 else ""


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        # Stopwords ISO's English list has 1,300 words, among them "world", "help" and "problem".
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        endings = ("", "n't", "'s", "'m", "'re", "'ve", "'ll", "'d")
        words = [*ENGLISH_STOP_WORDS, "does", "did"]
        return frozenset(word + ending for word in words for ending in endings) | {"can't", "won't"}
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


def dropped_words(normalizer: "Normalizer", by_language: bool, more: str) -> frozenset[str]:
    """The tokens that the options `drop_stop_words` and `stop_words` take out."""
    listed = stop_words(normalizer.language) if by_language else ()
    spelt = (form(word) for word in listed for form in (normalizer.normalize, str.capitalize))
    return frozenset([*spelt, *normalizer.split(more.replace(",", " "))])
