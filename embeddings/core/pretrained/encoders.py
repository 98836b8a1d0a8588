"""Vectors from a transformer: of one word in its passage at every layer, or of whole texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.devices import device_for
from embeddings.core.pretrained import whole_texts
from embeddings.core.pretrained.loading import check_tokenizer, load
from embeddings.core.run import Run

_MOST_PIECES = 512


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


def in_context(
    source: str, occurrences: Sequence[tuple[str, int, int]], run: Run
) -> tuple[list[str], np.ndarray, list[list[str]]]:
    """Returns the layers' names, each occurrence's vector at each layer, and the word pieces that
    were averaged for each occurrence. An occurrence is a text with the word's start and end."""
    tokenizer, model = load(source, _read_contextual, run)
    limit = _limit(tokenizer, model)
    run.begin("Reading the passages")
    vectors, pieces = [], []
    with device_for(run, run.threads) as device, torch.inference_mode():
        model.to(device)
        for text, start, stop in occurrences:
            ids, own = window(tokenizer, limit, text, start, stop)
            batch = torch.tensor([ids], device=device)
            layers = [
                model.get_input_embeddings()(batch),
                *model(batch, output_hidden_states=True).hidden_states,
            ]
            vectors.append([layer[0, own].mean(0).cpu().numpy() for layer in layers])
            pieces.append(tokenizer.convert_ids_to_tokens([ids[n] for n in own]))
            run.report(len(vectors) / len(occurrences))
    width = max(map(len, vectors[0]))
    # Some models have input embeddings narrower than their layers.
    padded = np.array([[np.pad(v, (0, width - len(v))) for v in each] for each in vectors])
    names = ["Static input", "With positions", *(f"Layer {n}" for n in range(1, len(layers) - 1))]
    return names, padded.swapaxes(0, 1), pieces


def of_texts(source: str, texts: Sequence[str], run: Run, stage: str = "Encoding") -> np.ndarray:
    """Encode each text as a unit vector, to be compared with the others."""
    return whole_texts.encode(source, texts, run, stage=stage).rows
