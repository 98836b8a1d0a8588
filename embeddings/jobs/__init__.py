"""Background work: queueing it, claiming it, doing it, and recovering it."""
