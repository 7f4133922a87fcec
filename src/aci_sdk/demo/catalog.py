"""What the shop sells, and what it has sold."""

import random
from dataclasses import dataclass

# For each category: the lowest and highest price, a blurb, and the models.
_RANGES = {
    "Kettle": (
        19,
        89,
        "Boils a cup in under a minute, and switches itself off.",
        "Alder Brook Cove Dune Ember Fjord",
    ),
    "Toaster": (
        24,
        99,
        "Two wide slots, six shades, and a tray for the crumbs.",
        "Grove Heath Isle Juniper Knoll Loch",
    ),
    "Teapot": (
        14,
        59,
        "Glazed stoneware with a steel infuser. Serves four.",
        "Meadow Nook Orchard Pebble Quarry Ridge",
    ),
    "Mug": (
        6,
        24,
        "Holds 350 ml, and is happy in the dishwasher.",
        "Shore Thicket Upland Vale Willow Yarrow",
    ),
}
_COLOURS = ("#d9704a", "#3f7f8c", "#d9a83c", "#6f8f5a", "#7b6aa8", "#46566b")


@dataclass(frozen=True)
class Product:
    id: int
    name: str
    category: str
    price: float
    rating: float
    stock: int
    blurb: str
    colour: str


@dataclass(frozen=True)
class Order:
    id: int
    items: tuple[Product, ...]
    """A product bought twice is here twice."""
    name: str
    address: str
    delivery: str
    user: str | None

    @property
    def total(self) -> float:
        return round(sum(item.price for item in self.items), 2)


def products(seed: int) -> list[Product]:
    """No two in a category cost the same, so "the cheapest" has one answer."""
    chance = random.Random(seed)
    made: list[Product] = []
    for category, (low, high, blurb, models) in _RANGES.items():
        dollars = chance.sample(range(low, high), len(_COLOURS))
        for model, colour, whole in zip(models.split(), _COLOURS, dollars, strict=True):
            price = whole + chance.choice((0.0, 0.5, 0.95))
            rating, stock = chance.randint(35, 50) / 10, chance.randint(3, 40)
            made.append(Product(len(made) + 1, f"{model} {category}", category, price, rating, stock, blurb, colour))
    return made
