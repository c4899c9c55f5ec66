"""The search for the best policy of three rules."""
