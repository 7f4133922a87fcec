"""Compiling a run into a workflow, and replaying one."""
