"""Showing a computer or a run as a cell's value."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from aci_sdk import notebook
from aci_sdk.backend import Backend

if TYPE_CHECKING:
    from aci_sdk.widgets.live import LiveView


class Displayed(ABC):
    _view: "LiveView | None" = None

    @abstractmethod
    def _subject(self) -> tuple[Backend, str, str | None, str]:
        """The backend, the computer's id, the run's id, and text that stays the same as the run goes on."""

    def widget(self) -> "LiveView":
        """The live view, to place in a layout of your own."""
        if self._view is None:
            from aci_sdk.widgets.live import LiveView

            self._view = LiveView(*self._subject())
        return self._view

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget()._repr_mimebundle_(**options) if notebook.kernel() else None

    def _ensure_displayed(self) -> bool:
        """Show the live view unless it is showing. False if its buttons can't reach a cell that blocks."""
        from IPython.display import display

        if not self.widget().displayed:
            display(self.widget())  # type: ignore[no-untyped-call]
        return self.widget().hears_while_blocked
