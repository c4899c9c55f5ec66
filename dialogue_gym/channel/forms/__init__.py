"""The compiled forms of error model, and the tables that they draw from."""
