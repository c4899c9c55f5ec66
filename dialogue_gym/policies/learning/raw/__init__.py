"""`raw_ppo`: a learner for the `acts` observation and full actions. docs/training.md describes it."""
