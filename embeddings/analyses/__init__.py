"""One module for each analysis: its parameters, its result, and how it is computed and shown."""
