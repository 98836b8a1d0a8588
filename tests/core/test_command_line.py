import json
import os
import re
import subprocess
import sys

import pytest
from gensim.models import KeyedVectors

from tests import data

pytestmark = pytest.mark.slow


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "text.txt").write_text(data.topic_text(300))
    (tmp_path / "empty.txt").touch()


@pytest.fixture
def firth(texts, tmp_path):
    def run(arguments, stdin=None):
        command = [sys.executable, data.ROOT / "manage.py", *arguments.split()]
        env = {**os.environ, "FIRTH_DATA_DIR": str(tmp_path / "state")}
        done = subprocess.run(
            command, cwd=tmp_path, env=env, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert not (tmp_path / "state").exists()
        return done

    return run


def test_tokens(firth):
    done = firth("tokens /dev/stdin --documents line --no-lowercase", "Ça va?\n\nTrès bien.")
    assert done.stdout == "Ça va\nTrès bien\n"
    assert "utf-8, 4 tokens in 2 documents" in done.stderr


def test_train(firth, tmp_path):
    done = firth("train text.txt --method skipgram --out out.bin --dim 12 --epochs 3")
    summary = json.loads(done.stdout)
    assert (summary["tokens"], summary["vocabulary"], len(summary["losses"])) == (3600, 34, 3)
    assert summary["seconds"].keys() == {"read", "train"}
    assert KeyedVectors.load_word2vec_format(tmp_path / "out.bin", binary=True).vectors.shape == (
        34,
        12,
    )


def test_convert(firth, tmp_path):
    (tmp_path / "in.txt").write_text("é 1 2\nzero 0 0\n", "utf-8")
    assert "Kept 1 row of zeros" in firth("convert in.txt out.vec").stderr
    assert (tmp_path / "out.vec").read_text("utf-8") == "2 2\né 1 2\nzero 0 0\n"


def test_convert_pairs_a_matrix_with_its_words_and_names_respelt_words(firth, tmp_path):
    (tmp_path / "m.tsv").write_text("1\t2\n3\t4\n")
    (tmp_path / "words.txt").write_text("new york\noslo\n")
    assert "“new york” as “new_york”" in firth("convert m.tsv words.txt out.vec").stderr
    assert (tmp_path / "out.vec").read_text() == "2 2\nnew_york 1 2\noslo 3 4\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tokens empty.txt", "empty.txt is empty"),
        ("convert text.txt o.vec", "no usable word vectors"),
        ("train text.txt --method ppmi --out o.vec", "use .npz"),
        ("train text.txt --method skipgram --out o.vec --preset textbook --rate 1", "no effect"),
        ("tokens absent.txt", "no file absent.txt"),
        ("tokens text.txt --encoding klingon", "--encoding: “klingon” is not a known encoding"),
        ("train text.txt --method skipgram", "--out"),
        ("train text.txt --method skipgram --out o.doc", "end it in one of"),
        ("train text.txt --method skipgram --out no/o.vec", "cannot be written"),
        (
            "train text.txt --method skipgram --out o.vec --dim 0",
            "--dim: Dimension should be at least 1",
        ),
        ("train text.txt --method skipgram --out o.vec --shift 2", "no parameter --shift"),
        ("train text.txt --method skipgram --out o.vec --min-count 9999", "No word reaches"),
        ("train text.txt --method skipgram --out o.vec --rate 50", "diverged"),
    ],
)
def test_bad_input_gets_one_sentence(texts, tmp_path, refusal, arguments, message):
    assert message in refusal(arguments)
    assert not (tmp_path / "o.vec").exists()


def test_a_refusal_ends_the_process_without_a_traceback(firth):
    done = firth("tokens absent.txt")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)


def test_columns_and_a_sheet(firth, tmp_path):
    (tmp_path / "b.txt").write_text("two words")
    (tmp_path / "about.csv").write_text("file,date\ntext,1861\nb,5 March 1872\nlost,1900\n")
    done = firth("columns text.txt b.txt --metadata about.csv --period decade")
    printed = json.loads(done.stdout)
    assert [(part["where"], part["tokens"]) for part in printed["parts"]] == [
        ("date = 1860..1869", 3600),
        ("date = 1870..1879", 2),
    ]
    assert printed["sheet"]["unmatched_rows"] == ["lost"]
    assert "match no file: “lost”" in done.stderr


def test_the_overview_lists_every_command_and_imports_no_library():
    program = "import sys; from project import cli; cli.main(); print('django' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=data.ROOT, text=True)
    files = (data.ROOT / "embeddings/management/commands").glob("[a-z]*.py")
    assert set(re.findall(r"^  (\S+)", printed, re.M)) == {file.stem for file in files}
    assert printed.endswith("False\n")
