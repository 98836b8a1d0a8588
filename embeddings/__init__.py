"""Firth: a portal for word embeddings."""

__version__ = "1.0.0"
