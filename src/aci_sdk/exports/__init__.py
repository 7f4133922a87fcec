"""Runs as files: our own portable one, and the formats that other tools read and write."""
