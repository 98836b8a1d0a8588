"""Precision at 10 on Banking77. Each test query searches the training queries, and a result is
right if it has the same intent. The vectors see the training queries only, and no labels."""

import numpy as np
import pandas as pd

from embeddings.core.documents import averaging, embedding, ranking, texts
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import lookup
from embeddings.library.reading import read
from embeddings.library.training import train
from tests.asking import ask

TOP = 10


def precisions(subject, queries, wanted, labels):
    """Each query's precision under each ranking. Asking the analysis would count the corpus again
    for every query, so this uses its parts, and checks on the first query that they agree."""
    documents = texts.Texts(subject, Run())
    table, counts = averaging.bags_of(subject.vectors, queries)
    every_word = documents.table_of(np.arange(documents.counts.shape[1]))
    weighted = every_word.means(documents.counts, weighted=True)
    common = averaging.common_direction(weighted)
    by_sif = averaging.without(common, table.means(counts, weighted=True))
    by_meaning = embedding.of_texts(subject.vectors, queries).rows
    rows, sif_rows = documents.rows, averaging.without(common, weighted)
    idf = texts.inverse_frequencies(documents.counts)
    tf_idf_rows, found = texts.tf_idf(documents.counts, idf), []
    for number, query in enumerate(queries):
        asked, meaning = documents.counts_of(query), rows @ by_meaning[number]
        words = ranking.bm25(documents.counts, documents.stops - documents.starts, asked)
        scores = {
            "Combined": ranking.combined(meaning, words),
            "Meaning": meaning,
            "BM25": words,
            "SIF": sif_rows @ by_sif[number],
            "TF-IDF": tf_idf_rows @ (asked * idf),
        }
        best = {
            name: [n for n in lookup.largest(each, TOP) if each[n] > 0]
            for name, each in scores.items()
        }
        if number == 0:
            for each in ask(subject, "search", query=query)["rankings"]:
                own = scores[each["encoder"]][best[each["encoder"]]]
                assert np.allclose([row["score"] for row in each["results"]], own, atol=1e-5)
        right = labels[documents.documents] == wanted[number]
        found.append({name: right[numbers].sum() / TOP for name, numbers in best.items()})
    return pd.DataFrame(found)


def run(train_file, test_file, methods=("skipgram", "fasttext", "ppmi-svd")):
    corpus, queries = read(train_file, text_column="text"), pd.read_csv(test_file)
    column, lines = corpus._encoded.metadata["category"], []
    # Whole numbers compare much faster than strings.
    wanted = [list(column.labels).index(label) for label in queries["category"]]
    for method in methods:
        subject = Subject(train(corpus, method)._core, corpus=corpus._encoded)
        found = precisions(subject, queries["text"].tolist(), wanted, column.codes)
        means = ", ".join(f"{name} {mean:.3f}" for name, mean in found.mean().items())
        gains = {name: found[name] - found["BM25"] for name in ("Meaning", "Combined")}
        verdicts = "; ".join(
            f"{name} {'beats' if gain.mean() > 1.96 * gain.sem() else 'SHORT OF'} BM25 "
            f"({gain.mean():+.3f} ± {1.96 * gain.sem():.3f})"
            for name, gain in gains.items()
        )
        lines.append(f"search by {method}, precision at {TOP}: {means}; {verdicts}")
    return "\n".join(lines)
