"""The rules that the executor applies. Nothing here does I/O."""
