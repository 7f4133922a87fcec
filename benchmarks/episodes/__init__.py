"""Episodes a minute on MiniWoB++, beside BrowserGym and the `miniwob` package's own environment."""
