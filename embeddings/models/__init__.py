from embeddings.models import cleanup
from embeddings.models.benchmark import Benchmark
from embeddings.models.corpus import Corpus, Upload
from embeddings.models.job import Job
from embeddings.models.result import Inputs, Result
from embeddings.models.share_link import ShareLink
from embeddings.models.vector_set import VectorSet
from embeddings.models.word_list import WordList

__all__ = [
    "Benchmark",
    "Corpus",
    "Inputs",
    "Job",
    "Result",
    "ShareLink",
    "Upload",
    "VectorSet",
    "WordList",
    "cleanup",
]
