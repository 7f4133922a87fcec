"""Attachments to a browser that browser-use or Stagehand started. Neither library is imported."""
