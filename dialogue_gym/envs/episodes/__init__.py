"""Seeding, recording, showing, saving and restoring dialogues."""
