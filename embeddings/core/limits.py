"""The limits on files and questions that docs/files.md lists.

The portal's limits on requests and accounts are in `embeddings.accounts.limits`.
"""

UPLOAD_FILES = 20_000
# These sizes are measured after unpacking, so that a small archive cannot fill the disk.
CORPUS_BYTES = 4 * 2**30
VECTOR_FILE_BYTES = 16 * 2**30
# The file that lists the words of a matrix is held in memory.
WORD_FILE_BYTES = 256 * 2**20
# How many archives or compressions may be nested. A .tar.gz counts as two.
NESTING = 5
# Longer tokens are taken to be data and not words. They are dropped, and the receipt counts them.
TOKEN_CHARACTERS = 100
# Distinct tokens of a corpus, or words of a vector file.
VOCABULARY = 5_000_000
# A table's row is held in memory while it is read.
CELL_CHARACTERS = 256 * 2**20
# The length of a text option that is a list, such as the stop words or the replacements.
LIST_CHARACTERS = 100_000
# A metadata column with more values than this is not offered for sub-corpora.
FACET_VALUES = 200
SUBCORPORA_AT_ONCE = 100
WHERE_CHARACTERS = 4_000
# How many parts a cut may list, of which the user then chooses some.
CUT_PARTS = UPLOAD_FILES
# Further columns are not given types, and a longer cell counts as blank.
METADATA_COLUMNS = 1_000
METADATA_CHARACTERS = 1_000
# The stored cells of a corpus's rows. Past this, they are not loaded to be plotted or cited.
METADATA_BYTES = 512 * 2**20
# For a sheet of metadata that is added to a corpus. The size is measured after unpacking.
SHEET_BYTES = 32 * 2**20
SHEET_ROWS = 100_000
DOWNLOADED_COUNTS = 100_000
# What reading one page of a PDF may take. An ordinary page takes a thousandth of each.
PDF_PAGE_BYTES = 256 * 2**20
PDF_PAGE_SECONDS = 20

DIMENSIONS = 1_000
IMPORTED_DIMENSIONS = 10_000
# Every step of the full softmax scores every word.
SOFTMAX_WORDS = 10_000
SWEEP_RUNS = 12

QUERY_CHARACTERS = 200
# A word list is part of its tab's URL, so it cannot be very long.
WORD_LIST_CHARACTERS = 6_000
# The words that are placed on an axis at once, and the text that lists them or their ratings.
PLACED_WORDS = 20_000
RATED_WORD_CHARACTERS = 400_000
# This is room for about a thousand ratings. Every form that offers the concept holds its text.
SAVED_CONCEPT_CHARACTERS = 20_000
PASSAGES_A_PAGE = 2_000
HEAT_MAP_WORDS = 60
WEAT_WORDS = 100
SYNONYM_WORDS = 40
# The ticked pairs of synonyms are in the URL too. This is room for about a thousand.
SYNONYM_PAIR_CHARACTERS = 20_000
SENTENCE_CHARACTERS = 2_000
CONTEXTUAL_PASSAGES = 200
# For one request to the embeddings route, which is answered at once. OpenAI takes as many texts.
EMBEDDED_TEXTS = 2_048
EMBEDDED_CHARACTERS = 1_000_000
EMBEDDED_NUMBERS = 2_048_000
MAPPED_DOCUMENTS = 5_000
# The page's map shows this many, each beside its nearest among those that were mapped.
DRAWN_DOCUMENTS = 100_000
THEMES = 200
# The edits of themes and the descriptions of labels are in the URL too.
EDIT_CHARACTERS = 20_000
LABELS = 500
CLASSIFIED_DOCUMENTS = 50_000
# For a search by sentence-transformer, which reads the whole corpus once.
TRANSFORMER_TOKENS = 5_000_000
# Each step of the lesson counts its pairs afresh.
STEPPED_TOKENS = 20_000_000
PROJECTED_WORDS = 10_000
CLUSTERS = 16
COMPARED_SETS = 6
RESAMPLES = 30
BENCHMARK_BYTES = 8 * 2**20
BENCHMARK_ITEMS = 100_000

# In a study: the entries of its list of words, the other words that it follows, its groups and
# periods, the terms of a regression, and the words of a ranking.
STUDIED_WORDS = 100
COMPARED_WORDS = 8
STUDIED_GROUPS = 60
STUDIED_PERIODS = 300
REGRESSION_TERMS = 30
RANKED_WORDS = 10_000
# A word with more uses is studied on an even sample of them.
STUDIED_USES = 20_000
