"""Allternit's published HTTP API."""
