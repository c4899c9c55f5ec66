"""The parts of the turn loop that differ where a dialogue has several domains."""
