"""Following what a tab reports: its loads, requests, console and dialogs."""
