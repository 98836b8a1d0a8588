"""What the counting methods share: co-occurrence counts, PPMI and the truncated SVD."""
