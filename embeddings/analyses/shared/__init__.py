"""What the analyses share: how one is declared, and records and blocks that several use."""
