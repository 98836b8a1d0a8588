"""What the five studies share in wording and showing their results."""
