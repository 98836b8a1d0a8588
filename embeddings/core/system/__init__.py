"""The machine that Firth runs on: its limits, its folders and downloads to it."""
