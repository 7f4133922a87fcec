"""Showing a computer or a run as a cell's value."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from aci_sdk import notebook
from aci_sdk.backend import Backend

if TYPE_CHECKING:
    from aci_sdk.widgets.live import LiveView
    from aci_sdk.widgets.outputs import Outputs


class Displayed(ABC):
    _outputs: "Outputs | None" = None

    @abstractmethod
    def _subject(self) -> tuple[Backend, str, str | None, str]:
        """The backend, the computer's id, the run's id, and text that stays the same as the run goes on."""

    def _shown_as(self) -> "Outputs":
        if self._outputs is None:
            from aci_sdk.widgets.outputs import Outputs

            self._outputs = Outputs(*self._subject())
        return self._outputs

    @property
    def _view(self) -> "LiveView | None":
        return self._outputs.view if self._outputs else None

    def widget(self) -> "LiveView":
        """The live view, to place in a layout of your own."""
        return self._shown_as().widget(held=True)

    def _ipython_display_(self) -> None:
        if notebook.kernel():
            self._shown_as().show()
        else:
            print(repr(self))

    def _ensure_displayed(self) -> bool:
        """Show the live view unless it is showing. False if its buttons can't reach a cell that blocks."""
        if not (self._view and self._view.displayed):
            self._ipython_display_()
        return self._view is None or self._view.hears_while_blocked
