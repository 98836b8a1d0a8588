"""A transformer's vectors for one word in its passage, at every layer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from typing import Any

import numpy as np
import regex
import torch
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from embeddings.core.errors import InputError
from embeddings.core.pretrained import batches
from embeddings.core.pretrained.loading import check_tokenizer, load
from embeddings.core.run import Run
from embeddings.core.text.tokenizers import UNSPACED

_MOST_PIECES = 512
# A model that has these tokens, such as XL-LEXEME, was trained with the word between them. The
# word's vector is then the mean of all the passage's pieces.
_MARKS = ("<t>", "</t>")
# Where a script has no spaces, two characters count as a word.
_WORD = rf"(?V1){UNSPACED}{{1,2}}|[[\w'’]--{UNSPACED}]+"
_WORDS_FORWARD, _WORDS_BACKWARD = regex.compile(_WORD), regex.compile(_WORD, regex.REVERSE)


def _read_contextual(folder: str) -> tuple[Any, Any]:
    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    model = AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
    check_tokenizer(tokenizer, model.config)
    return tokenizer, (
        model.get_encoder() if model.config.is_encoder_decoder else model
    ).float().eval()


def _limit(tokenizer: Any, model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", _MOST_PIECES)
    return int(min(_MOST_PIECES, tokenizer.model_max_length, positions))


def past_limit(source: str, texts: Sequence[str], run: Run) -> tuple[int, int]:
    """How many of the texts `in_context` reads only in part, and the model's limit in pieces."""
    tokenizer, model = load(source, _read_contextual, run)
    limit = _limit(tokenizer, model)
    # `window` adds a start token if the tokenizer adds none.
    room = limit - (tokenizer.num_special_tokens_to_add() or tokenizer.bos_token_id is not None)
    pieces = tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
    return sum(len(each) > room for each in pieces), limit


def window(
    tokenizer: Any, limit: int, text: str, start: int, stop: int
) -> tuple[list[int], list[int]]:
    """Returns the ids of at most `limit` word pieces around `text[start:stop]`, and the positions
    among them of that word's own pieces."""
    encoded = tokenizer(
        text, return_offsets_mapping=True, return_special_tokens_mask=True, verbose=False
    )
    ids, special = encoded["input_ids"], encoded["special_tokens_mask"]
    own = [n for n, (a, b) in enumerate(encoded["offset_mapping"]) if a < stop and b > start]
    if not own:
        raise InputError("The model's tokenizer drops this word; choose another model.")
    first, end = special.index(0), len(ids) - special[::-1].index(0)
    opening, closing = ids[:first], ids[end:]
    if not opening and tokenizer.bos_token_id is not None:
        # GPT-2's hidden states at the first position are far larger than at any other, whatever the
        # word. A start token keeps the text out of that position.
        opening = [tokenizer.bos_token_id]
    room = limit - len(opening) - len(closing)
    own = own[:room]
    left = int(np.clip(own[0] - (room - len(own)) // 2, first, max(first, end - room)))
    kept = opening + ids[left : min(left + room, end)] + closing
    return kept, [n - left + len(opening) for n in own]


def around(text: str, start: int, stop: int, words: int) -> tuple[str, int, int]:
    """The same occurrence, with at most so many words to each side."""
    before = list(islice(_WORDS_BACKWARD.finditer(text, 0, start), words + 1))
    after = list(islice(_WORDS_FORWARD.finditer(text, stop), words + 1))
    left = [start, *(word.start() for word in before)][words] if len(before) > words else 0
    right = [stop, *(word.end() for word in after)][words] if len(after) > words else len(text)
    return text[left:right], start - left, stop - left


def _marked(text: str, start: int, stop: int) -> tuple[str, int, int]:
    before, word = text[:start] + _MARKS[0], text[start:stop]
    return before + word + _MARKS[1] + text[stop:], len(before), len(before + word)


class _DeepEnough(Exception):
    """Ends a pass through the model at the first layer that is not needed."""


# The states that have entered each layer, in the pass that this thread is making.
_entered: ContextVar[list[torch.Tensor]] = ContextVar("entered")


@contextmanager
def _states_up_to(model: Any, last: int) -> Iterator[Callable[[batches.Features], Sequence[Any]]]:
    """Gives a function from a batch to its states, from those that enter the first layer to those
    that leave the layer `last`."""
    depth = model.config.num_hidden_layers
    lists = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList))
    layers = next((each for each in lists if len(each) == depth), None)
    # A model such as ALBERT uses one layer many times, and has no list of them to stop in.
    if last == depth or layers is None:
        yield lambda features: model(**features, output_hidden_states=True).hidden_states
        return

    def note(layer: Any, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        _entered.get().append(args[0] if args else named["hidden_states"])
        if layer is layers[last]:
            raise _DeepEnough

    def states_of(features: batches.Features) -> list[torch.Tensor]:
        _entered.set([])
        with suppress(_DeepEnough):
            model(**features)
        return _entered.get()

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(note, with_kwargs=True))
        yield states_of


def in_context(
    source: str,
    occurrences: Sequence[tuple[str, int, int]],
    run: Run,
    layers: Sequence[int] | None = None,
    words: int | None = None,
    is_part: bool = False,
) -> tuple[list[str], np.ndarray, list[list[str]]]:
    """Returns the layers' names, each occurrence's vector at each layer, and the word pieces that
    were averaged for each occurrence. An occurrence is a text with the word's start and end.

    `layers` count from 1, or from -1 for the last, and 0 is the input with its positions. No layer
    above them is run. By default all are given, after the static input. `words` is how many words
    the model reads to each side, and by default it reads as many as it can. For `is_part`, see
    `batches.run_model`.
    """
    tokenizer, model = load(source, _read_contextual, run)
    limit, every = _limit(tokenizer, model), range(model.config.num_hidden_layers + 1)
    wanted = every if layers is None else [every[number] for number in layers]
    run.begin("Reading the passages")
    windows, is_marking = [], set(_MARKS) <= tokenizer.get_added_vocab().keys()
    for occurrence in occurrences:
        read = occurrence if words is None else around(*occurrence, words)
        windows.append(window(tokenizer, limit, *(_marked(*read) if is_marking else read)))
        run.report(0)

    def features_of(numbers: list[int]) -> batches.Features:
        ids = [torch.tensor(windows[number][0]) for number in numbers]
        mask = pad_sequence(list(map(torch.ones_like, ids)), batch_first=True)
        padded = pad_sequence(ids, batch_first=True, padding_value=tokenizer.pad_token_id or 0)
        return {"input_ids": padded, "attention_mask": mask}

    def means(numbers: list[int], features: batches.Features) -> torch.Tensor:
        states, ids = states_of(features), features["input_ids"]
        chosen = [states[number] for number in wanted]
        if layers is None:
            static = model.get_input_embeddings()(ids)
            # Some models have input embeddings narrower than their layers.
            chosen.insert(0, pad(static, (0, chosen[-1].shape[-1] - static.shape[-1])))
        shares = torch.zeros(ids.shape)
        for row, number in enumerate(numbers):
            read_ids, own = windows[number]
            averaged = list(range(len(read_ids))) if is_marking else own
            shares[row, averaged] = 1 / len(averaged)
        shares = shares.to(ids.device)[..., None]
        return torch.stack([(layer * shares).sum(dim=1) for layer in chosen], dim=1)

    with _states_up_to(model, max(wanted)) as states_of:
        sizes = [len(ids) for ids, _ in windows]
        vectors = batches.run_model(model, sizes, features_of, means, run, is_part)
    names = [f"Layer {number}" if number else "With positions" for number in wanted]
    pieces = [tokenizer.convert_ids_to_tokens([ids[n] for n in own]) for ids, own in windows]
    return ["Static input", *names] if layers is None else names, vectors.swapaxes(0, 1), pieces
