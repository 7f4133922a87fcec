"""What users hold: computers, runs, the history and the capability."""
