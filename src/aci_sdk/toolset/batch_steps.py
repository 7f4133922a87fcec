"""A step of a batch, as published: a method, a selector and some arguments."""

import json
from typing import Annotated, Literal, Self

from pydantic import Field, StrictStr, model_validator

from aci_sdk.toolset import keys
from aci_sdk.values import Value

MAX_STEPS = 50

Method = Literal[
    "hover", "scrollTo", "nextChunk", "prevChunk",
    "click", "doubleClick", "fill", "type", "press", "selectOptionFromDropdown", "dragAndDrop",
]  # fmt: skip

_ARGUMENTS = {
    "fill": "the text",
    "type": "the text",
    "press": "the keys",
    "selectOptionFromDropdown": "the option",
    "dragAndDrop": "the selector of where to drop",
}


class BatchStep(Value):
    method: Method
    selector: Annotated[StrictStr, Field(pattern=r"\S", max_length=1000)]
    arguments: tuple[Annotated[StrictStr, Field(max_length=10_000)], ...] = Field(default=(), max_length=10)

    @model_validator(mode="after")
    def _has_its_argument(self) -> Self:
        if self.method not in _ARGUMENTS:
            if self.arguments:
                raise ValueError(f"{self.method} takes no arguments")
        elif len(self.arguments) != 1:
            raise ValueError(f"{self.method} takes one argument: {_ARGUMENTS[self.method]}")
        elif self.method == "press":
            keys.spell(self.arguments[0])
        return self

    @property
    def reversible(self) -> bool:
        return self.method in ("hover", "scrollTo", "nextChunk", "prevChunk")

    @property
    def selectors(self) -> tuple[str, ...]:
        return (self.selector, self.arguments[0]) if self.method == "dragAndDrop" else (self.selector,)

    def __str__(self) -> str:
        return " ".join([self.method, self.selector, *(json.dumps(a, ensure_ascii=False) for a in self.arguments)])
