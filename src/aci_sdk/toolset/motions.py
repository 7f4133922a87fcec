"""The published styles of an agent's cursor, and the environment variables that choose among them."""

MOTIONS = ("signature_arc", "spring_settle", "magnetic", "comet_swoop", "adaptive", "classic")
"""The first is the default."""
MOTION_VARIABLE = "ALLTERNIT_CUA_CURSOR_MOTION"
REDUCED_MOTION_VARIABLE = "ALLTERNIT_CUA_REDUCED_MOTION"
