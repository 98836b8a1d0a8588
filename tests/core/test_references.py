"""Every work that a report can cite is in its list of references."""

import ast
import re
from pathlib import Path

import embeddings
from embeddings.core.methods import METHODS
from embeddings.core.ready_made import shelf
from embeddings.reports import references

# The code that writes the sentences of a methods section.
WRITERS = ("analyses", "core/pretrained", "core/ready_made", "core/methods")
NAME = r"(?:van der )?[A-Z][A-Za-z]+"
YEAR = r"(?:19|20)\d\d[a-z]?"
CITATION = re.compile(
    rf"{NAME}(?:(?:, {NAME})* and {NAME}| et al\.)? {YEAR}(?:, {YEAR})*(?=[);]|$)"
)


def strings_in(path):
    """All but the docstrings, which no report shows."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    return [value for value in constants if isinstance(value, str)]


def years_listed(text):
    return [work.year for work in references.cited_in(text)]


def test_every_citation_in_the_code_is_listed():
    package = Path(embeddings.__file__).parent
    paths = [path for folder in WRITERS for path in (package / folder).rglob("*.py")]
    cited = {each for path in paths for text in strings_in(path) for each in CITATION.findall(text)}
    assert len(cited) > 20
    assert not [each for each in cited if years_listed(each) != re.findall(YEAR, each)]


def test_negative_sampling_and_the_multilingual_model_are_credited():
    for method in ("skipgram", "cbow"):
        assert years_listed(METHODS[method].citation) == ["2013a", "2013b"]
    assert years_listed(shelf()["german"].source) == ["2019", "2020", "2022"]
    assert years_listed(shelf()["english"].source) == ["2019", "2022", "2022"]


def test_a_finding_that_was_stored_without_the_letter_keeps_its_reference():
    assert years_listed("3CosAdd (Mikolov et al. 2013)") == ["2013a"]
