"""Drives Chromium over the DevTools protocol, whoever started it and however we reach it."""
