"""Run folders: what a training stores, and loading it as a policy."""
