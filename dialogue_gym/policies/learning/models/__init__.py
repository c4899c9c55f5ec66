"""Building, training and playing Stable-Baselines3 models."""
