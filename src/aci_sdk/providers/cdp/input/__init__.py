"""Clicking, typing and setting controls, with trusted events."""
