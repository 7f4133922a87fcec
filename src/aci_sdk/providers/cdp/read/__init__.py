"""Reading a tab: its outline, text, tables and PDFs."""
