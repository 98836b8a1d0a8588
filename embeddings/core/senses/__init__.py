"""A word's senses, from a network that reads each of its uses."""
