"""Checking that a replayed step has the effects that its recording had."""
