"""Concepts: axes that people define by seed words, and check against ratings."""
