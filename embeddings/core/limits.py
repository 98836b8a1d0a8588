"""Every limit on what people may bring or ask for."""

UPLOAD_BYTES = 2 * 2**30
UPLOAD_FILES = 10_000
PASTE_BYTES = 32 * 2**20
# After decompression, so that a small archive cannot fill the disk.
CORPUS_BYTES = 4 * 2**30
# Longer runs of letters are data, not words. The reading report counts them.
TOKEN_CHARACTERS = 100
DIMENSIONS = 1_000
# Every step of the full softmax scores every word.
SOFTMAX_WORDS = 10_000
SWEEP_RUNS = 12
QUERY_CHARACTERS = 200
PROJECTED_WORDS = 5_000
# Slow analyses that the holders of one share link may start in a day.
LINK_ANALYSES_PER_DAY = 30
