"""What every analysis is built from: its subject, its common fields and its records."""
