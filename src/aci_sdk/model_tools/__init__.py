"""The tools that a model is offered, and how their calls are run."""
