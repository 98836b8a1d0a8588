"""What skip-gram, CBOW and fastText share."""
