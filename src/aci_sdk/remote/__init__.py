"""The backend whose computers are on a gateway."""
