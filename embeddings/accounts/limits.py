"""The portal's limits on requests and accounts. Quotas are settings, in project/settings.py."""

UPLOAD_BYTES = 8 * 2**30
PASTE_BYTES = 32 * 2**20
SAVED_WORD_LISTS = 200
# Of one member, on one corpus.
SAVED_COLUMNS = 50
GROUPS_LED = 50
# A member's reports, with the versions that they have handed in.
REPORTS = 500
REPORT_BLOCKS = 200
REPORT_BYTES = 32 * 2**20
BLOCK_CHARACTERS = 50_000

# How many tries are allowed in one period. The periods are in rates.py.
WRONG_PASSWORDS = 10
WRONG_PASSWORDS_OF_A_NAME = 100
WRONG_PASSWORDS_OF_AN_ADDRESS = 300
SIGN_UPS_OF_AN_ADDRESS = 100
RESETS_OF_AN_ADDRESS = 60
RESETS_OF_A_MAILBOX = 3
LINK_QUERIES_PER_MINUTE = 120
# Slow analyses that the holders of one share link may start in a day.
LINK_ANALYSES_PER_DAY = 30
# Drawing a report's figures for a download takes seconds.
LINK_DOWNLOADS_PER_HOUR = 120
