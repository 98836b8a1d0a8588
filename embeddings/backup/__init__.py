"""A whole portal as one tar file: its stored folders, its rows, and a manifest."""

FORMAT, VERSION = "firth-backup", 1
MANIFEST, ROWS = "manifest.json", "rows.jsonl"
