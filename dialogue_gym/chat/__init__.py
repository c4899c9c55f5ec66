"""A person in the place of the simulated user."""
