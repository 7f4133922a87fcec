"""A job for each real app, recorded once and mapped over a sheet."""
