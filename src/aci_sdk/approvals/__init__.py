"""The caller's side of the gate: their policies, and who answers a question."""
