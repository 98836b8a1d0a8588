"""Lays out, clusters and aligns the words of whole vector sets."""
