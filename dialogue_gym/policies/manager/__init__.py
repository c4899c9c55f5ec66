"""The system side alone, for real people."""
