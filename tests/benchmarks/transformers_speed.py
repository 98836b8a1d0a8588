"""Uses of a word read in a second of processor time: Firth beside plain transformers."""

import time

import numpy as np
import pandas as pd

from embeddings.core.run import Run
from tests import data

MODEL = "google-bert/bert-base-uncased"
USES = 128
TARGET = 3


def plainly(tokenizer, model, uses):
    """The last layer at each word, in padded batches of 32."""
    import torch

    rows = []
    for at in range(0, len(uses), 32):
        texts, starts, stops = zip(*uses[at : at + 32], strict=True)
        batch = tokenizer(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
        spans = batch.pop("offset_mapping")
        with torch.inference_mode():
            states = model(**batch).last_hidden_state
        for state, span, start, stop in zip(states, spans, starts, stops, strict=True):
            rows.append(state[(span[:, 0] < stop) & (span[:, 1] > start)].mean(0).numpy())
    return np.array(rows)


def timed(work, *arguments, **named):
    began = time.process_time()
    return work(*arguments, **named), time.process_time() - began


def run():
    import torch
    from transformers import AutoModel, AutoTokenizer

    from embeddings.core.pretrained import encoders, loading

    table = pd.read_csv(data.FOLDER / "rated/dated-uses.csv").sample(USES, random_state=0)
    uses = list(zip(table["text"], table["start"], table["end"], strict=True))
    folder = next(loading._folders(MODEL, Run()))
    tokenizer, model = (kind.from_pretrained(folder) for kind in (AutoTokenizer, AutoModel))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    expected, unsorted = timed(plainly, tokenizer, model, uses)
    _, by_length = timed(plainly, tokenizer, model, sorted(uses, key=lambda use: len(use[0])))
    torch.set_num_threads(threads)

    encoders.in_context(MODEL, uses[:1], Run())
    (_, (rows,), _), ours = timed(encoders.in_context, MODEL, uses, Run(threads=1), [-1])
    _, narrow = timed(encoders.in_context, MODEL, uses, Run(threads=1), range(5, 9), 16)
    error = np.linalg.norm(rows - expected) / np.linalg.norm(expected)
    ratio = unsorted / ours
    return (
        f"transformers, uses a second on one core: plain {USES / unsorted:.1f}, plain and sorted "
        f"{USES / by_length:.1f}, Firth {USES / ours:.1f}: {ratio:.1f}× "
        f"({'meets' if ratio >= TARGET else 'SHORT OF'} {TARGET}×), with an error of {error:.1%}; "
        f"{USES / narrow:.1f} for layers 5 to 8 and 16 words to each side"
    )
