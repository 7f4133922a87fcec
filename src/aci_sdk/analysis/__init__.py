"""The journal as DataFrames and protocol documents."""
