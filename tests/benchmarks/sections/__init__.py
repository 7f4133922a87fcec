"""The sections, in the order that they run. Each takes a `Bench` and returns Markdown; its docstring is its title."""

from .acting import actions, steps
from .live_view import live
from .model_loop import loop
from .providers import providers
from .remote import remote
from .resources import idle, soak
from .scaling import scale, size
from .starting import cold, second
from .streaming import readers
from .studying import explorer, frames

SECTIONS = {
    section.__name__: section
    for section in (
        cold,
        second,
        steps,
        actions,
        remote,
        providers,
        loop,
        size,
        idle,
        scale,
        frames,
        explorer,
        live,
        readers,
        soak,
    )
}
ON_REQUEST = ("soak",)
