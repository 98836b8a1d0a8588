"""The compiled inner loops. Importing any of them loads numba, so only workers do."""
