"""Runs as DataFrames and plots."""
