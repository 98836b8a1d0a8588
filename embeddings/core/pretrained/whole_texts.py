"""One vector for each text from a sentence-transformer, which is made to read all of the text."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from scipy import sparse

from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.pretrained import batches
from embeddings.core.pretrained.loading import check_tokenizer, load
from embeddings.core.run import Run

# A search has a query and documents. Texts that are compared with each other are peers.
Role = Literal["query", "document", "peer"]

# These name the pooling, the longest input and the prompts.
_SETTINGS = ("modules.json", "sentence_bert_config.json", "config_sentence_transformers.json")
# The names under which a model's configuration may give each role's prompt.
_PROMPT_NAMES = {"query": ["query"], "document": ["document", "passage", "corpus"], "peer": []}
# The E5 models were trained with these prompts, but name them only in their model cards.
_E5 = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?(@.*)?")
_E5_PROMPTS = {"query": "query: ", "document": "passage: ", "peer": "query: "}


@dataclass(frozen=True)
class Encoded:
    rows: np.ndarray
    # How the model read the texts, as JSON. `parts/model_reading.html` puts it in words.
    reading: dict[str, Any]


@dataclass(frozen=True)
class _Loaded:
    model: Any
    fingerprint: str


def _read(folder: str) -> _Loaded:
    from sentence_transformers import SentenceTransformer

    # Without modules.json, the library takes the mean of the pieces, whatever the model's pooling.
    is_sentence_model = any(Path(folder, name).exists() for name in (*_SETTINGS, "1_Pooling"))
    if is_sentence_model and not Path(folder, "modules.json").exists():
        raise ValueError("The folder has a sentence model's other files, but not modules.json.")
    # Weights that are stored in half precision would otherwise load that way, which is slow on a
    # CPU.
    options = {"use_safetensors": True, "dtype": torch.float32}
    model = SentenceTransformer(folder, device="cpu", trust_remote_code=False, model_kwargs=options)
    if (network := model.transformers_model) is not None:
        check_tokenizer(model.tokenizer, network.config)
    files = [
        (str(path), path.stat().st_size, path.stat().st_mtime_ns)
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file()
    ]
    return _Loaded(model.eval(), hashlib.sha256(repr(files).encode()).hexdigest())


def _load(source: str, run: Run) -> Any:
    return load(source, _read, run, _SETTINGS)


def fingerprint(source: str, run: Run) -> str:
    """This changes when the model's files do, so that a cache can tell its versions apart."""
    return str(_load(source, run).fingerprint)


def dimension(source: str, run: Run) -> int:
    return int(_load(source, run).model.get_embedding_dimension())


def word_pieces(source: str, run: Run) -> tuple[list[str], np.ndarray]:
    """The model's vocabulary, and its table of input vectors for it."""
    model = _load(source, run).model
    if model.transformers_model is None:
        raise InputError(f"The model {Path(source).name} is no transformer; choose one that is.")
    table = model.transformers_model.get_input_embeddings().weight.detach().cpu().numpy()
    pieces = model.tokenizer.convert_ids_to_tokens(range(min(len(table), len(model.tokenizer))))
    return [piece or "" for piece in pieces], table


def _prompt(model: Any, source: str, role: Role) -> str:
    # The library gives every model a blank "document" prompt, and its own choice would prefer that
    # to a real "passage" prompt.
    names = [*_PROMPT_NAMES[role], model.default_prompt_name]
    named = next(filter(None, map(model.prompts.get, names)), "")
    return named or (_E5_PROMPTS[role] if _E5.fullmatch(Path(source).name) else "")


def _limit(model: Any, role: Role) -> int | None:
    """The most pieces that the model reads at once. A table of static vectors has no limit."""
    limits = [model.max_seq_length, getattr(model[0], f"{role}_length", None)]
    return min((limit for limit in limits if limit and limit < math.inf), default=None)


def _divided(text: str, count: int) -> list[str]:
    """Parts of about equal length, which end at a space where there is one near."""
    size, cuts = len(text) / count, [0]
    for number in range(1, count):
        place = round(number * size)
        space = text.rfind(" ", place - int(size / 4), place)
        cuts.append(space if space > 0 else place)
    return [part for a, b in pairwise([*cuts, len(text)]) if (part := text[a:b].strip())]


def parts_of(tokenizer: Any, limit: int, prompt: str, text: str) -> Iterator[tuple[str, list[int]]]:
    """Cut `text` into parts that each fit in `limit` pieces, counting the prompt and the special
    tokens. Each part comes with its pieces."""
    pieces = tokenizer(prompt + text, verbose=False)["input_ids"]
    if len(pieces) <= limit or len(text) < 2:
        yield text, pieces
        return
    # A part is tokenized again, because a cut can change the pieces on either side of it.
    for part in _divided(text, min(len(text), math.ceil(1.15 * len(pieces) / limit))):
        yield from parts_of(tokenizer, limit, prompt, part)


def encode(
    source: str,
    texts: Sequence[str],
    run: Run,
    role: Role = "peer",
    stage: str = "Encoding",
) -> Encoded:
    """A unit vector for each text. A text that is past the model's limit is read in parts, and gets
    the mean of their vectors, weighted by their numbers of pieces."""
    model = _load(source, run).model
    run.begin(stage)
    prompt, limit = _prompt(model, source, role), _limit(model, role)
    parts, owners, sizes, unknown = [], [], [], 0
    for number, text in enumerate(texts):
        for part, pieces in (
            parts_of(model.tokenizer, limit, prompt, text) if limit else [(text, [])]
        ):
            parts.append(part)
            owners.append(number)
            sizes.append(len(pieces) or 1)
            unknown += pieces.count(model.tokenizer.unk_token_id) if pieces else 0
        run.report(0)
    task = {} if role == "peer" else {"task": role}
    rows = batches.run_model(
        model,
        sizes,
        lambda numbers: model.preprocess([parts[n] for n in numbers], prompt=prompt, **task),
        lambda _, features: model(features, **task)["sentence_embedding"],
        run,
    )
    shares = sparse.csr_array((np.array(sizes, np.float32), (owners, np.arange(len(parts)))))
    reading = {
        "limit": limit,
        "prompt": prompt,
        "in_parts": int(np.count_nonzero(np.bincount(owners) > 1)),
        "unknown_share": unknown / sum(sizes),
    }
    return Encoded(unit(shares @ unit(rows)), reading)
