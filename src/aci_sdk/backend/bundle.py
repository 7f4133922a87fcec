"""A run's rows and screenshots, for copying it from one store to another."""

from aci_sdk.backend.page import Picture
from aci_sdk.backend.values import Table
from aci_sdk.values import Value


class Bundle(Value):
    """An ended run's rows from every table, as they are stored, and the screenshots that they name."""

    run_id: str
    tables: dict[str, Table]
    pictures: tuple[Picture, ...] = ()
