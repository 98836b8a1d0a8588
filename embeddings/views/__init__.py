"""Function views. Each URL serves its page, or a named fragment of it to htmx."""
