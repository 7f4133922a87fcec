"""The client of Allternit's published routes."""
