"""Which text is a passage from? The whole file or table row, with what is known about it."""

import numpy as np

from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.fields import id_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import citations
from embeddings.core.text.metadata import describing


class SourceParams(Params):
    corpus: str = id_param("Corpus")
    position: int = param(0, "Position", "A passage's `position`, counted in tokens.", ge=0)
    length: int = param(0, "Tokens to mark", "", ge=0)
    page: int = param(0, "Page", "0 is the page that has the position.", ge=0)


def compute(subject: Subject, params: SourceParams, run: Run) -> Data:
    corpus = texts.corpus_of(subject)
    document = corpus.document_at(params.position)
    file = corpus.files[int(corpus.files_at(np.array(params.position)))]
    columns = corpus.metadata.values() if corpus.has_quick_metadata else ()
    cells = {column.name: describing.shown(column, document) for column in columns}
    data = citations.page_of(corpus, params.position, params.length, params.page) | {
        "position": params.position,
        "file": file.name,
        "unit": file.unit,
        "metadata": {name: cell for name, cell in cells.items() if cell},
        "masked": corpus.options.mask,
    }
    citations.add_to(corpus, [data])
    return data


def check(subject: Subject, params: SourceParams) -> None:
    texts.require_passages(subject)
    if params.position >= (tokens := texts.corpus_of(subject).tokens):
        raise InputError(f"The corpus has only {tokens:,} tokens; give a position below that.")


ANALYSIS = Analysis("source", SourceParams, f"{__name__}:compute", check=check, reads_corpus=True)
