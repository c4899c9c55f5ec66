"""The ids and options of the environments."""
