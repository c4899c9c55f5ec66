"""The simulated users, errors, trackers and words beside real calls."""
