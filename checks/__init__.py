"""Checks that are too slow for `make test`. checks.mk has a target for each."""
