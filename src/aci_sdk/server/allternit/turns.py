"""A model sends a turn's calls one by one. After one has failed or is held, the later ones must not run."""

from collections import OrderedDict
from collections.abc import Hashable
from time import monotonic

_MEMORY_SECONDS = 15 * 60
_MOST_TURNS = 10_000


class Turns:
    def __init__(self) -> None:
        self._halts: OrderedDict[Hashable, tuple[int, float]] = OrderedDict()
        """The lowest call that has not succeeded, and when it last failed."""

    def halted(self, turn: Hashable, call_index: int) -> bool:
        index, when = self._halts.get(turn, (call_index, 0))
        return index < call_index and monotonic() - when < _MEMORY_SECONDS

    def failed(self, turn: Hashable, call_index: int) -> None:
        if not self.halted(turn, call_index):
            self._halts[turn] = (call_index, monotonic())
        if len(self._halts) > _MOST_TURNS:
            self._halts.popitem(last=False)

    def succeeded(self, turn: Hashable, call_index: int) -> None:
        if turn in self._halts and self._halts[turn][0] == call_index:
            del self._halts[turn]
