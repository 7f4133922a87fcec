"""A finished run as data, and as files."""
