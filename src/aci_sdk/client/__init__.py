"""What users hold: computers, runs and the history."""
