"""An X11 desktop, driven through Cua Driver."""
