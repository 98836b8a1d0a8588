"""What a vector set holds beside its rows."""
