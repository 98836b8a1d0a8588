"""Wiring: settings, routes, and the entry points of the web server, Celery and `firth`."""
