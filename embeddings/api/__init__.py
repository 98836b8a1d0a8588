"""The JSON API. It asks the same `access`, parameter classes and analyses as the pages."""
