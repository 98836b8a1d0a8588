"""The methods on a few words, small and quick enough to follow by hand."""
