"""Batch and code mode: many actions under one approval."""
