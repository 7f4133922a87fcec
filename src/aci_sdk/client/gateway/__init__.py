"""Computers and runs on another machine."""
