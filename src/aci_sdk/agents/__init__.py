"""Agents that a model drives: one loop, and a thin adapter for each vendor."""
