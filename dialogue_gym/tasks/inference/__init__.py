"""What the acts alone show: the user's goal, and whether the dialogue succeeded."""
