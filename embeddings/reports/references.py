"""The works that a methods section can cite."""

import re
from dataclasses import dataclass

_ACL = "Proceedings of the Annual Meeting of the Association for Computational Linguistics"
_EMNLP = "Proceedings of the Conference on Empirical Methods in Natural Language Processing"
_NAACL = "Proceedings of NAACL-HLT"
_NEURIPS = "Advances in Neural Information Processing Systems"
_TACL = "Transactions of the Association for Computational Linguistics"


@dataclass(frozen=True)
class Reference:
    # As BibTeX writes them: "Surname, Given and Surname, Given".
    authors: str
    # With a letter, where the same authors have two works of one year.
    year: str
    title: str
    venue: str
    # The volume of a journal.
    volume: int = 0
    kind: str = "inproceedings"

    @property
    def surnames(self) -> list[str]:
        return [name.partition(",")[0] for name in self.authors.split(" and ")]

    def is_cited_in(self, text: str) -> bool:
        *first, last = self.surnames
        in_full = " and ".join(filter(None, [", ".join(first), last]))
        forms = [in_full, *[f"{self.surnames[0]} et al."] * (len(first) > 1)]
        # The letter "a" may be left out, and a second year may follow the first after a comma.
        year = rf"(\d{{4}}[a-z]?, )?{self.year.replace('a', 'a?')}\b"
        return any(re.search(rf"{re.escape(form)} {year}", text) for form in forms)

    def __str__(self) -> str:
        venue = f"{self.venue} {self.volume}" if self.volume else self.venue
        title = self.title if self.title.endswith("?") else f"{self.title}."
        return f"{self.authors.replace(' and ', '; ')} ({self.year}). {title} {venue}."

    @property
    def bibtex(self) -> str:
        kind = "article" if self.volume else self.kind
        venue = {"article": "journal", "inproceedings": "booktitle", "misc": "howpublished"}[kind]
        fields = {
            "author": self.authors,
            # The inner braces keep the capitals.
            "title": f"{{{self.title}}}",
            venue: self.venue,
            **({"volume": self.volume} if self.volume else {}),
            "year": self.year[:4],
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        return f"@{kind}{{{self.surnames[0].replace(' ', '').lower()}{self.year},\n{lines}}}\n"


WORKS = [
    Reference(
        "An, Jisun and Kwak, Haewoon and Ahn, Yong-Yeol",
        "2018",
        "SemAxis: A Lightweight Framework to Characterize Domain-Specific Word Semantics Beyond "
        "Sentiment",
        _ACL,
    ),
    Reference(
        "Antoniak, Maria and Mimno, David",
        "2018",
        "Evaluating the Stability of Embedding-based Word Similarities",
        _TACL,
        6,
    ),
    Reference(
        "Arora, Sanjeev and Liang, Yingyu and Ma, Tengyu",
        "2017",
        "A Simple but Tough-to-Beat Baseline for Sentence Embeddings",
        "International Conference on Learning Representations",
    ),
    Reference(
        "Arora, Sanjeev and Li, Yuanzhi and Liang, Yingyu and Ma, Tengyu and Risteski, Andrej",
        "2018",
        "Linear Algebraic Structure of Word Senses, with Applications to Polysemy",
        _TACL,
        6,
    ),
    Reference(
        "Benjamini, Yoav and Hochberg, Yosef",
        "1995",
        "Controlling the False Discovery Rate: A Practical and Powerful Approach to Multiple "
        "Testing",
        "Journal of the Royal Statistical Society, Series B",
        57,
    ),
    Reference(
        "Bojanowski, Piotr and Grave, Edouard and Joulin, Armand and Mikolov, Tomas",
        "2017",
        "Enriching Word Vectors with Subword Information",
        _TACL,
        5,
    ),
    Reference(
        "Bolukbasi, Tolga and Chang, Kai-Wei and Zou, James and Saligrama, Venkatesh and Kalai, "
        "Adam",
        "2016",
        "Man is to Computer Programmer as Woman is to Homemaker? Debiasing Word Embeddings",
        _NEURIPS,
    ),
    Reference(
        "Caliskan, Aylin and Bryson, Joanna J. and Narayanan, Arvind",
        "2017",
        "Semantics Derived Automatically from Language Corpora Contain Human-like Biases",
        "Science",
        356,
    ),
    Reference(
        "Chen, Song Xi and Qin, Ying-Li",
        "2010",
        "A Two-Sample Test for High-Dimensional Data with Applications to Gene-Set Testing",
        "The Annals of Statistics",
        38,
    ),
    Reference(
        "Church, Kenneth Ward and Hanks, Patrick",
        "1990",
        "Word Association Norms, Mutual Information, and Lexicography",
        "Computational Linguistics",
        16,
    ),
    Reference(
        "Deerwester, Scott and Dumais, Susan T. and Furnas, George W. and Landauer, Thomas K. "
        "and Harshman, Richard",
        "1990",
        "Indexing by Latent Semantic Analysis",
        "Journal of the American Society for Information Science",
        41,
    ),
    Reference(
        "Dubossarsky, Haim and Weinshall, Daphna and Grossman, Eitan",
        "2017",
        "Outta Control: Laws of Semantic Change and Inherent Biases in Word Representation Models",
        _EMNLP,
    ),
    Reference(
        "Efron, Bradley",
        "2004",
        "Large-Scale Simultaneous Hypothesis Testing: The Choice of a Null Hypothesis",
        "Journal of the American Statistical Association",
        99,
    ),
    Reference(
        "Finkelstein, Lev and Gabrilovich, Evgeniy and Matias, Yossi and Rivlin, Ehud and "
        "Solan, Zach and Wolfman, Gadi and Ruppin, Eytan",
        "2002",
        "Placing Search in Context: The Concept Revisited",
        "ACM Transactions on Information Systems",
        20,
    ),
    Reference(
        "Gonen, Hila and Goldberg, Yoav",
        "2019",
        "Lipstick on a Pig: Debiasing Methods Cover up Systematic Gender Biases in Word "
        "Embeddings But do not Remove Them",
        _NAACL,
    ),
    Reference(
        "Grave, Edouard and Bojanowski, Piotr and Gupta, Prakhar and Joulin, Armand and "
        "Mikolov, Tomas",
        "2018",
        "Learning Word Vectors for 157 Languages",
        "Proceedings of the International Conference on Language Resources and Evaluation",
    ),
    Reference(
        "Green, Breanna and Hobbs, William and Avila, Sofia and Rodriguez, Pedro L. and "
        "Spirling, Arthur and Stewart, Brandon M.",
        "2025",
        "Measuring Distances in High Dimensional Spaces: Why Average Group Vector Comparisons "
        "Exhibit Bias, and What to Do about It",
        "Political Analysis",
        33,
    ),
    Reference(
        "Hamilton, William L. and Leskovec, Jure and Jurafsky, Dan",
        "2016",
        "Diachronic Word Embeddings Reveal Statistical Laws of Semantic Change",
        _ACL,
    ),
    Reference(
        "Hill, Felix and Reichart, Roi and Korhonen, Anna",
        "2015",
        "SimLex-999: Evaluating Semantic Models with (Genuine) Similarity Estimation",
        "Computational Linguistics",
        41,
    ),
    Reference(
        "Khodak, Mikhail and Saunshi, Nikunj and Liang, Yingyu and Ma, Tengyu and Stewart, "
        "Brandon and Arora, Sanjeev",
        "2018",
        "A La Carte Embedding: Cheap but Effective Induction of Semantic Feature Vectors",
        _ACL,
    ),
    Reference(
        "Kozlowski, Austin C. and Taddy, Matt and Evans, James A.",
        "2019",
        "The Geometry of Culture: Analyzing the Meanings of Class through Word Embeddings",
        "American Sociological Review",
        84,
    ),
    Reference(
        "Kutuzov, Andrey and Giulianelli, Mario",
        "2020",
        "UiO-UvA at SemEval-2020 Task 1: Contextualised Embeddings for Lexical Semantic Change "
        "Detection",
        "Proceedings of the Fourteenth Workshop on Semantic Evaluation",
    ),
    Reference(
        "Levy, Omer and Goldberg, Yoav",
        "2014a",
        "Linguistic Regularities in Sparse and Explicit Word Representations",
        "Proceedings of the Conference on Computational Natural Language Learning",
    ),
    Reference(
        "Levy, Omer and Goldberg, Yoav",
        "2014b",
        "Neural Word Embedding as Implicit Matrix Factorization",
        _NEURIPS,
    ),
    Reference(
        "Levy, Omer and Goldberg, Yoav and Dagan, Ido",
        "2015",
        "Improving Distributional Similarity with Lessons Learned from Word Embeddings",
        _TACL,
        3,
    ),
    Reference(
        "Linzen, Tal",
        "2016",
        "Issues in Evaluating Semantic Spaces Using Word Analogies",
        "Proceedings of the Workshop on Evaluating Vector-Space Representations for NLP",
    ),
    Reference(
        "McInnes, Leland and Healy, John and Melville, James",
        "2018",
        "UMAP: Uniform Manifold Approximation and Projection for Dimension Reduction",
        "arXiv:1802.03426",
        kind="misc",
    ),
    Reference(
        "Mikolov, Tomas and Chen, Kai and Corrado, Greg and Dean, Jeffrey",
        "2013a",
        "Efficient Estimation of Word Representations in Vector Space",
        "arXiv:1301.3781",
        kind="misc",
    ),
    Reference(
        "Mikolov, Tomas and Sutskever, Ilya and Chen, Kai and Corrado, Greg and Dean, Jeffrey",
        "2013b",
        "Distributed Representations of Words and Phrases and Their Compositionality",
        _NEURIPS,
    ),
    Reference(
        "Pennington, Jeffrey and Socher, Richard and Manning, Christopher D.",
        "2014",
        "GloVe: Global Vectors for Word Representation",
        _EMNLP,
    ),
    Reference(
        "Peters, Matthew E. and Neumann, Mark and Iyyer, Mohit and Gardner, Matt and Clark, "
        "Christopher and Lee, Kenton and Zettlemoyer, Luke",
        "2018",
        "Deep Contextualized Word Representations",
        _NAACL,
    ),
    Reference(
        "Reimers, Nils and Gurevych, Iryna",
        "2019",
        "Sentence-BERT: Sentence Embeddings Using Siamese BERT-Networks",
        _EMNLP,
    ),
    Reference(
        "Reimers, Nils and Gurevych, Iryna",
        "2020",
        "Making Monolingual Sentence Embeddings Multilingual Using Knowledge Distillation",
        _EMNLP,
    ),
    Reference(
        "Robertson, Stephen and Zaragoza, Hugo",
        "2009",
        "The Probabilistic Relevance Framework: BM25 and Beyond",
        "Foundations and Trends in Information Retrieval",
        3,
    ),
    Reference(
        "Rodriguez, Pedro L. and Spirling, Arthur and Stewart, Brandon M.",
        "2023",
        "Embedding Regression: Models for Context-Specific Description and Inference",
        "American Political Science Review",
        117,
    ),
    Reference("Speer, Robyn", "2022", "rspeer/wordfreq: v3.0", "Zenodo", kind="misc"),
    Reference(
        "van der Maaten, Laurens and Hinton, Geoffrey",
        "2008",
        "Visualizing Data Using t-SNE",
        "Journal of Machine Learning Research",
        9,
    ),
    Reference(
        "Turney, Peter D. and Littman, Michael L.",
        "2003",
        "Measuring Praise and Criticism: Inference of Semantic Orientation from Association",
        "ACM Transactions on Information Systems",
        21,
    ),
    Reference(
        "Wang, Liang and Yang, Nan and Huang, Xiaolong and Jiao, Binxing and Yang, Linjun and "
        "Jiang, Daxin and Majumder, Rangan and Wei, Furu",
        "2022",
        "Text Embeddings by Weakly-Supervised Contrastive Pre-training",
        "arXiv:2212.03533",
        kind="misc",
    ),
    Reference(
        "Ward, Joe H.",
        "1963",
        "Hierarchical Grouping to Optimize an Objective Function",
        "Journal of the American Statistical Association",
        58,
    ),
    Reference(
        "Welch, B. L.",
        "1951",
        "On the Comparison of Several Mean Values: An Alternative Approach",
        "Biometrika",
        38,
    ),
    Reference(
        "Zhou, Dengyong and Bousquet, Olivier and Lal, Thomas Navin and Weston, Jason and "
        "Schölkopf, Bernhard",
        "2003",
        "Learning with Local and Global Consistency",
        _NEURIPS,
    ),
]


def cited_in(text: str) -> list[Reference]:
    return [work for work in WORKS if work.is_cited_in(text)]


def bibtex(works: list[Reference]) -> str:
    return "\n".join(work.bibtex for work in works)
