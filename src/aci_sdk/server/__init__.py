"""The gateway: an HTTP server through which other programs use computers."""
