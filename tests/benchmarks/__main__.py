"""Firth beside its peers, in one run. Prints Markdown rows; docs/performance.md explains them."""

import argparse
import json
import lzma
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from tests import data
from tests.benchmarks import (
    concepts,
    distilled,
    first_result,
    load,
    maps,
    quality,
    queries,
    responsiveness,
    search,
    senses,
    themes,
    transformers_speed,
)
from tests.benchmarks.contestants import AVX2_ALONE, WORD2VEC

# Stanford's C program after ten iterations on wikipedia-16m. It is not run here.
STANFORD_GLOVE_SCORES = [0.400, 0.185, 0.157]
TOLERANCE = 0.02


def measure(name, env=None, **arguments):
    command = [
        sys.executable,
        "-m",
        "tests.benchmarks.contestants",
        name,
        json.dumps(arguments, default=str),
    ]
    env = os.environ | (env or {})
    done = subprocess.run(command, cwd=data.ROOT, env=env, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def row(title, result):
    scores = " | ".join(f"{score:.3f}" for score in result.get("scores", [])) or " | | "
    print(
        f"| {title} | {result['seconds']:.2f} | {result['megabytes']:.0f} | {scores} |", flush=True
    )


def verdict(title, ours, peer, target):
    ratio = peer["seconds"] / ours["seconds"]
    text = f"{title}: {ratio:.1f}× ({'meets' if ratio >= target else 'SHORT OF'} {target}×)"
    if "scores" in ours:
        worst = min(a - b for a, b in zip(ours["scores"], peer["scores"], strict=True))
        outcome = "meets" if worst >= -TOLERANCE else "SHORT OF"
        text += f"; worst score {worst:+.3f} ({outcome} -{TOLERANCE})"
    return text


class Suite:
    def __init__(self, source, folder):
        self.folder, self.text = folder, folder / "text.txt"
        self.lines, self.corpus = folder / "lines.txt", folder / "corpus"
        with (lzma.open if source.suffix == ".xz" else open)(source, "rb") as raw:
            self.text.write_bytes(raw.read())
        words = re.finditer(r"[a-z]+(?:'[a-z]+)?", self.text.read_text(encoding="utf-8").lower())
        with self.lines.open("w") as lines:
            while line := " ".join(word[0] for word in islice(words, 1000)):
                print(line, file=lines)
        measure(
            "our_reading",
            text=self.lines,
            out=self.corpus,
            documents="line",
            tokenizer="whitespace",
        )
        # A worker compiles once for all its jobs, so that happens here, off the clock.
        (folder / "small.txt").write_text(self.lines.read_text()[:500_000])
        measure("our_reading", text=folder / "small.txt", out=folder / "small")
        for method, given in {
            "cbow": {"epochs": 1},
            "fasttext": {"epochs": 1},
            "glove": {"epochs": 1, "first_vectors": "random"},
            "ppmi-svd": {},
        }.items():
            measure("ours", corpus=folder / "small", method=method, dim=100, scored=False, **given)

    def _word2vec(self, method, epochs, rate):
        ours = measure(
            "ours", corpus=self.corpus, method=method, epochs=epochs, rate=rate, **WORD2VEC
        )
        row(f"Firth {method}, epochs: {epochs}", ours)
        peer = measure("gensim", lines=self.lines, method=method, epochs=epochs, rate=rate)
        row(f"gensim {method}", peer)
        return ours, peer

    def skipgram(self):
        return verdict("skipgram", *self._word2vec("skipgram", 5, 0.025), 20)

    def cbow(self):
        """The target holds for every run, so the slowest of three counts."""
        first, peer = self._word2vec("cbow", 5, 0.025)
        again = [self._ours("cbow", epochs=5, rate=0.025) for _ in range(2)]
        for result in again:
            row("Firth cbow, again", result)
        slowest = max(result["seconds"] for result in (first, *again))
        return verdict("cbow, slowest of three", first | {"seconds": slowest}, peer, 6)

    def _ours(self, method, **given):
        given = {"corpus": self.corpus, "epochs": 1, "scored": False, **WORD2VEC, **given}
        return measure("ours", method=method, **given)

    def small_runs(self):
        """A new process spends about a second starting numba, which a worker does only once. Each
        program takes its own default rate. The first run with AVX2 alone only compiles."""
        lines, corpus, report = self.folder / "lines-3m.txt", self.folder / "corpus-3m", []
        with self.lines.open() as every:
            lines.write_text("".join(islice(every, 3000)))
        measure("our_reading", text=lines, out=corpus, documents="line", tokenizer="whitespace")
        for method in ("skipgram", "cbow"):
            new = self._ours(method, corpus=corpus, scored=True)
            narrow = [self._ours(method, corpus=corpus, env=AVX2_ALONE) for _ in "12"][1]
            later = self._ours(method, corpus=corpus, after=self.folder / "small")
            peer = measure("gensim", lines=lines, method=method, epochs=1, rate=0.025)
            row(f"Firth {method}, 3 M tokens, in a new process", new)
            row(f"Firth {method}, 3 M tokens, after another run", later)
            row(f"gensim {method}, 3 M tokens", peer)
            report.append(
                f"{method} {peer['seconds'] / new['seconds']:.1f}× in a new process, "
                f"{peer['seconds'] / narrow['seconds']:.1f}× with AVX2 alone, and "
                f"{peer['seconds'] / later['seconds']:.1f}× after another run"
            )
        return "small runs: " + "; ".join(report)

    def threads(self):
        """Two epochs are enough for four shards."""
        report = []
        for method in ("skipgram", "cbow", "fasttext"):
            given = {"epochs": 2, "after": self.folder / "small"}
            runs = {count: self._ours(method, threads=count, **given) for count in (1, 2, 8)}
            for count, result in runs.items():
                row(f"Firth {method}, 2 epochs, threads: {count}", result)
            same = len({result["sha256"] for result in runs.values()}) == 1
            report.append(
                verdict(f"{method} on two threads", runs[2], runs[1], 1.4)
                + f", {'the same' if same else 'DIFFERENT'} bytes on 1, 2 and 8"
            )
        return "\n".join(report)

    def avx2(self):
        if platform.machine() != "x86_64":
            return "avx2: not measured, since this is no x86 processor"
        report = []
        for method in ("skipgram", "cbow", "fasttext"):
            own, narrow = (
                self._ours(method, env=env, after=self.folder / "small") for env in ({}, AVX2_ALONE)
            )
            row(f"Firth {method}, 1 epoch", own)
            row(f"Firth {method}, 1 epoch, AVX2 alone", narrow)
            report.append(f"{method} takes {narrow['seconds'] / own['seconds']:.2f}× the time")
        return "avx2 alone: " + "; ".join(report)

    def first_result(self):
        text = (data.FOLDER / "tinyshakespeare.txt").read_text()
        return first_result.run(self.folder / "first", text)

    def fasttext(self):
        ours, gensim = self._word2vec("fasttext", 1, 0.05)
        package = measure("fasttext_package", lines=self.lines, epochs=1, rate=0.05)
        row("fasttext package", package)
        return verdict("fasttext", ours, min(gensim, package, key=lambda peer: peer["seconds"]), 4)

    def ppmi_svd(self):
        ours = measure("ours", corpus=self.corpus, method="ppmi-svd", dim=100, window=5)
        peer = measure("scipy_ppmi_svd", corpus=self.corpus)
        row("Firth ppmi-svd", ours)
        row("scipy COO + svds", peer)
        return verdict("ppmi-svd", ours, peer, 6)

    def glove(self):
        as_the_peer = {"dim": 100, "window": 10, "epochs": 10, "first_vectors": "random"}
        ours = measure("ours", corpus=self.corpus, method="glove", **as_the_peer)
        row("Firth glove, counting and 10 iterations", ours)
        ours["seconds"] = ours["Training"] / 10
        row("Firth glove, an iteration", ours)
        peer = measure(
            "glove_baseline", corpus=self.corpus, script=data.FOLDER.parent / "glove_baseline.py"
        )
        row("shuffled-cell baseline, an iteration", peer)
        return verdict("glove", ours, peer | {"scores": STANFORD_GLOVE_SCORES}, 2)

    def _reading(self, text, size):
        ours = measure("our_reading", text=text, out=self.folder / f"read-{text.stem}")
        peer = measure("gensim_reading", text=text)
        row(f"Firth reading, {size}", ours)
        row(f"gensim simple_preprocess + build_vocab, {size}", peer)
        return ours, peer

    def reading(self):
        start, words = self.folder / "start.txt", 0
        with self.text.open("rb") as lines, start.open("wb") as first_lines:
            while words < 3_000_000 and (line := lines.readline()):
                words += len(line.split())
                first_lines.write(line)
        whole = verdict("reading", *self._reading(self.text, "all"), 6)
        ours, peer = self._reading(start, "3 million words")
        return f"{whole}; on 3 million words {peer['seconds'] / ours['seconds']:.1f}×"

    def elmo(self):
        corpus = self.folder / "shakespeare"
        measure("our_reading", text=data.FOLDER / "tinyshakespeare.txt", out=corpus)
        result = measure("elmo", corpus=corpus)
        row("Firth elmo on Tiny Shakespeare", result)
        outcome = "meets" if result["seconds"] < 600 else "SHORT OF"
        return (
            f"elmo: {result['seconds']:.0f} s ({outcome} "
            f"600 s), perplexity {result['perplexity']:.0f} against a unigram model's "
            f"{result['unigram_perplexity']:.0f}"
        )

    def queries(self):
        return queries.run(self.folder / "queries")

    def maps(self):
        return maps.run(self.corpus)

    def search(self):
        return search.run(data.FOLDER / "banking77_train.csv", data.FOLDER / "banking77_test.csv")

    def transformers(self):
        return transformers_speed.run()

    def distilled(self):
        return distilled.run(self.folder / "distilled")

    def distilled_scale(self):
        return distilled.at_scale(self.folder / "distilled-scale")

    def quality(self):
        return quality.run()

    def concepts(self):
        return concepts.run()

    def themes(self):
        for line in themes.lines():
            print(line, flush=True)
        return ""

    def themes_scale(self):
        command = [sys.executable, "-m", "tests.benchmarks.themes"]
        return subprocess.check_output(command, cwd=data.ROOT, text=True).strip()

    def senses(self):
        return senses.run(self.folder / "senses")

    def studies(self):
        # A process of its own gives a peak of memory that is the studies' alone.
        command = [sys.executable, "-m", "tests.benchmarks.studies"]
        return subprocess.check_output(command, cwd=data.ROOT, text=True).strip()

    def load(self):
        return load.run(self.folder / "load", (data.FOLDER / "tinyshakespeare.txt").read_text())

    def responsiveness(self):
        return responsiveness.run(self.folder / "responsiveness")

    def scale(self):
        results = {}
        for times in (1, 10):
            text, corpus = self.folder / "repeated.txt", self.folder / f"times{times}"
            with text.open("wb") as repeated:
                for _ in range(times):
                    with self.lines.open("rb") as lines:
                        shutil.copyfileobj(lines, repeated)
            common = {"corpus": corpus, "min_count": 5 * times, "dim": 100, "scored": False}
            results[times] = {
                "reading": measure("our_reading", text=text, out=corpus),
                "skipgram epoch": measure("ours", method="skipgram", epochs=1, **common),
                "ppmi-svd": measure("ours", method="ppmi-svd", **common),
            }
            for name, result in results[times].items():
                row(f"Firth {name}, text × {times}", result)
        growth = (
            f"{name} takes {results[10][name]['seconds'] / once['seconds']:.1f}× the time "
            f"and {results[10][name]['megabytes'] / once['megabytes']:.2f}× the memory"
            for name, once in results[1].items()
        )
        return "ten times the text: " + "; ".join(growth)


def main():
    names = [
        "skipgram",
        "cbow",
        "fasttext",
        "small-runs",
        "threads",
        "avx2",
        "first-result",
        "ppmi-svd",
        "glove",
        "reading",
        "elmo",
        "queries",
        "maps",
        "search",
        "transformers",
        "distilled",
        "distilled-scale",
        "quality",
        "concepts",
        "themes",
        "themes-scale",
        "senses",
        "studies",
        "load",
        "responsiveness",
        "scale",
    ]
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("names", nargs="*", help=f"Any of {', '.join(names)}. All by default.")
    parser.add_argument("--text", type=Path, default=data.FOLDER / "wikipedia-16m.txt.xz")
    arguments = parser.parse_args()
    if not arguments.text.exists() or set(arguments.names) - set(names):
        parser.error(f"needs known names and the text {arguments.text} (see FIRTH_TEST_DATA)")
    print(f"{arguments.text.name}, {platform.platform()}, Python {platform.python_version()}\n")
    print("| Run | Seconds | Peak MB | WordSim | SimLex | Analogies |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(arguments.text, Path(folder))
        for name in arguments.names or names:
            print(getattr(suite, name.replace("-", "_"))(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
