"""The plainest way to do much the same with gensim, scikit-learn, scipy or numpy.

These do less than Firth does: they give no intervals, passages, receipts or figures. Their imports
are on the clock, as Firth's are.
"""

import numpy as np

import firth
from tests.benchmarks import contestants
from tests.benchmarks.everything import inputs


def _term_weights(texts):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return (vectorizer := TfidfVectorizer(min_df=5)), vectorizer.fit_transform(texts)


def _search(texts, labels, word):
    vectorizer, weights = _term_weights(texts)
    return np.argsort(-(weights @ vectorizer.transform([word]).T).toarray().ravel())[:10]


def _themes(texts, labels, word):
    from sklearn.cluster import KMeans
    from sklearn.manifold import TSNE

    weights = _term_weights(texts)[1]
    return KMeans(20).fit(weights), TSNE(init="random").fit_transform(weights[:1500])


def _classify(texts, labels, word):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    return cross_val_predict(LogisticRegression(), _term_weights(texts)[1], labels)


def _lsa(texts, labels, word):
    from sklearn.decomposition import TruncatedSVD

    return TruncatedSVD(100).fit_transform(_term_weights(texts)[1].T)


def _pca(keyed, word):
    from sklearn.decomposition import PCA

    return PCA(2).fit_transform(keyed.vectors[:500])


def _evaluate(keyed, word):
    return contestants.scores(keyed.index_to_key, keyed.vectors)


ON_TEXTS = {
    "search": _search,
    "documents": _themes,
    "labels": _classify,
    "downstream": _classify,
    "lsa": _lsa,
}
ON_VECTORS = {
    "neighbors": lambda keyed, word: keyed.most_similar(word, topn=15),
    "analogies": lambda keyed, word: keyed.most_similar(["woman", word], ["man"]),
    "projection": _pca,
    "evaluate": _evaluate,
}


def _gensim_training(method, corpus):
    from gensim.models import FastText, Word2Vec

    from embeddings.core.methods import METHODS

    ours, sentences = METHODS[method].resolve(corpus._encoded, {}), list(corpus)
    return lambda word: (FastText if method == "fasttext" else Word2Vec)(
        sentences,
        sg=int(method != "cbow"),
        vector_size=ours.dim,
        window=ours.window,
        negative=ours.negatives,
        sample=ours.subsample,
        epochs=ours.epochs,
        min_count=ours.min_count,
        workers=ours.threads,
    )


def _count_words(texts):
    """A reader's peer is given the same words as plain text."""
    from gensim.corpora import Dictionary
    from gensim.utils import simple_preprocess

    return lambda word: Dictionary(map(simple_preprocess, texts))


def prepare(case, input):
    """Returns the work, or None if there is no peer."""
    kind, name = case
    if kind == "reader":
        return _count_words([each.text for each in input.records()])
    if name in ("skipgram", "cbow", "fasttext"):
        return _gensim_training(name, input.corpus())
    if name == "ppmi-svd":
        return lambda word: contestants.scipy_ppmi_svd(input.folder / "corpus")
    if name in ON_TEXTS:
        _, texts, _, labels = zip(*inputs.items(input.times), strict=True)
        return lambda word: ON_TEXTS[name](texts, labels, word)
    if name not in ON_VECTORS and name not in ("vec", "bin", "txt"):
        return None
    keyed = firth.load(input.vectors).to_gensim()
    if name in ON_VECTORS:
        return lambda word: ON_VECTORS[name](keyed, word)
    return lambda word: keyed.save_word2vec_format(input.folder / "peer", binary=name == "bin")
