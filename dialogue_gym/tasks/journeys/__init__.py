"""A user with several domains in its goal, above the task of each."""
