from embeddings.models import cleanup
from embeddings.models.accounts import ApiKey, Invitation, Quota
from embeddings.models.benchmark import Benchmark
from embeddings.models.corpus import Corpus, FormerReader, Upload
from embeddings.models.group import Group
from embeddings.models.job import Job
from embeddings.models.metadata_sheet import MetadataSheet
from embeddings.models.operation import Tally, Worker
from embeddings.models.report import Block, Finding, Report, ReportLink
from embeddings.models.report_file import ReportFile
from embeddings.models.result import Result
from embeddings.models.saved_column import SavedColumn
from embeddings.models.share_link import ShareLink
from embeddings.models.usage import Usage
from embeddings.models.vector_set import VectorSet
from embeddings.models.word_list import WordList

__all__ = [
    "ApiKey",
    "Benchmark",
    "Block",
    "Corpus",
    "Finding",
    "FormerReader",
    "Group",
    "Invitation",
    "Job",
    "MetadataSheet",
    "Quota",
    "Report",
    "ReportFile",
    "ReportLink",
    "Result",
    "SavedColumn",
    "ShareLink",
    "Tally",
    "Upload",
    "Usage",
    "VectorSet",
    "WordList",
    "Worker",
    "cleanup",
]
