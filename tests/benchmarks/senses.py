"""How well senses and changes of meaning agree with people, and how long a word takes.

Layers and thresholds were chosen on every other word in alphabetical order, from the first. The
others are held out. Everything is asked through the library, as a user would.
"""

import re
import time

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import firth
from tests import data
from tests.portal import Portal, Visitor
from tests.servers import wait_for

RATED, DRAWS, EXAMPLES = data.FOLDER / "rated", 5, 3
SECONDS, POLL_SECONDS = 15, 0.5
# People put at least this share of a word's uses in one sense.
ONE_SENSE = 0.93


def line(title, measure, words, target):
    words = sorted(words)
    chosen, held_out, whole = measure(words[::2]), measure(words[1::2]), measure(words)
    outcome = "meets" if held_out >= target else "SHORT OF"
    return (
        f"{title}: {held_out:.3f} on {len(words[1::2])} held-out words ({outcome} {target}), "
        f"{chosen:.3f} on the others, {whole:.3f} on all"
    )


def rated_uses(vectors, corpus, word, rows, **params):
    """Firth's row for each rated use. A sentence may have the word more than once."""
    encoded = corpus._encoded
    assert encoded.documents == len(rows)
    before = [" ".join(row.text.split(" ")[: row.position]) for row in rows.itertuples()]
    positions = encoded.boundaries[:-1] + [len(encoded.normalizer.tokens(b)) for b in before]
    found = firth.ask("contextual", vectors, corpus, word=word, **params).table
    # Two sentences have markup, which moves the word by a few tokens.
    return found.set_index("position").reindex(positions, method="nearest").reset_index()


def senses():
    rand, right, sure = {}, {}, []
    for word, rows in pd.read_csv(RATED / "senses.csv", keep_default_na=False).groupby("word"):
        corpus, gold = firth.read(list(rows["text"])), rows["sense"].to_numpy()
        vectors, rng, draws = firth.train(corpus, "counts"), np.random.default_rng(0), []
        found = rated_uses(vectors, corpus, word, rows)
        rand[word] = adjusted_rand_score(gold, found["sense"])
        for _ in range(DRAWS):
            examples = {
                name: list(rng.choice(found["id"][gold == name], EXAMPLES, replace=False))
                for name in sorted(set(gold))
            }
            taught = rated_uses(vectors, corpus, word, rows, edits=examples)
            is_new = ~taught["id"].isin(np.concatenate(list(examples.values())))
            draws.append((taught["sense"] == gold)[is_new].mean())
            sure.append((taught["sense"] == gold)[is_new & taught["is_sure"]].mean())
        right[word] = np.mean(draws)
    yield line(
        "senses without help, adjusted Rand", lambda w: pd.Series(rand)[w].mean(), rand, 0.68
    )
    yield "  " + ", ".join(f"{word} {score:.2f}" for word, score in rand.items())
    yield line("right after three examples", lambda w: pd.Series(right)[w].mean(), right, 0.93)
    yield f"  of the uses that are called sure, {np.mean(sure):.3f}"


def changes():
    uses = pd.read_csv(RATED / "dated-uses.csv", keep_default_na=False)
    rated = pd.read_csv(RATED / "word-change.csv").set_index("word")["change"]
    corpus = firth.read(uses[["text", "period"]], text_column="text")
    vectors = firth.train(corpus, "ppmi-svd", dim=50)
    asked = {"by": "period", "words": list(rated.index), "model": "auto"}
    found = firth.ask("changes", vectors, corpus, **asked).table.set_index("word")
    yield line(
        "change against people's ratings, Spearman",
        lambda words: found["score"][words].corr(rated[words], "spearman"),
        rated.index,
        0.65,
    )
    kinds = rated.groupby(found["change"])
    yield "  people's mean rating: " + ", ".join(
        f"{own.mean():.2f} for {len(own)} words called “{kind}”" for kind, own in kinds
    )
    known = uses[uses["sense"].str.isdecimal()].groupby("word")["sense"]
    largest = known.apply(lambda own: own.value_counts(normalize=True).iloc[0])
    for title, words in {"held-out": sorted(rated.index)[1::2], "all": rated.index}.items():
        is_one = largest[words] >= ONE_SENSE
        single = found["senses"][words] == 1
        yield (
            f"  one sense is found for {single[is_one].sum()} of {is_one.sum()} words that have "
            f"one, and {single[~is_one].sum()} of {(~is_one).sum()} that have more ({title})"
        )


def speed(folder):
    """From the click to the answer, on a new portal. Each word has about 1,000 uses."""
    folder.mkdir()
    with Portal(folder).running(print_log=False) as portal:
        me, speeches = Visitor(portal), data.FOLDER / "state-of-the-union.zip"
        files = {"files": (speeches.name, speeches.read_bytes())}
        corpus = me.submit(f"{portal.url}/corpora/new/", files, lowercase="on")
        wait_for(lambda: "Train vectors" in me.get(corpus).text)
        job = me.submit(f"{corpus}train/", method="cbow", epochs=1, dim=16)
        vectors = wait_for(lambda: re.search(r'"(/vector-sets/[\w-]{36}/)"', me.get(job).text))[1]

        def seconds_for(question):
            began, url = time.perf_counter(), f"{portal.url}{vectors}contextual/?{question}"
            while (page := me.get(url)).status_code == 202:
                time.sleep(POLL_SECONDS)
            assert "Layer by layer" in page.text
            return time.perf_counter() - began

        first, later = seconds_for("word=economy"), seconds_for("word=international")
        again = seconds_for("word=international&by=party")
    yield (
        f"a word of 1,000 uses, from the click: {first:.1f} s in a new worker "
        f"({'meets' if first <= SECONDS else 'SHORT OF'} {SECONDS} s), {later:.1f} s for the next "
        f"word, {again:.1f} s for a second question about it"
    )


def run(folder):
    return "\n".join([*senses(), *changes(), *speed(folder)])
