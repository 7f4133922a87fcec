"""Moving a live run from one client to another."""
