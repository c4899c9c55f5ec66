"""Drawing and revising goals, for each kind of task."""
