from embeddings.models import cleanup
from embeddings.models.corpus import Corpus, Upload
from embeddings.models.job import Job
from embeddings.models.result import Result
from embeddings.models.share_link import ShareLink
from embeddings.models.vector_set import VectorSet

__all__ = ["Corpus", "Job", "Result", "ShareLink", "Upload", "VectorSet", "cleanup"]
