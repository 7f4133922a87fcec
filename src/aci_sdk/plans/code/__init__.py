"""Code mode: screening JavaScript, and running it in a sandbox whose only way out is the executor."""
