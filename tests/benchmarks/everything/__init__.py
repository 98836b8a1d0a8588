"""Times every method, analysis, reader and export, through each way of using Firth."""
