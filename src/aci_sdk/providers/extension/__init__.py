"""One tab of the person's own Chrome, which the extension in `chrome/` shares."""
