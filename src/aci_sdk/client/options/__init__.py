"""Reading the options of a computer or a run."""
