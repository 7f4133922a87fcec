"""The shop's HTML."""

from collections import Counter
from html import escape

from aci_sdk.demo.catalog import Order, Product

DELIVERY = ("Standard", "Evening", "Collect in store")
SORTS = ("Featured", "Name", "Price", "Rating")

_SHAPES = {
    "Kettle": '<path d="M38 82l6-44h34l6 44zM42 52l-16-12h18z"/><path d="M79 44h8q9 0 9 10v8q0 10-13 10" fill="none" '
    'stroke-width="5"/><rect x="52" y="29" width="18" height="6" rx="3"/><rect x="34" y="85" width="54" height="5" rx="2"/>',
    "Toaster": '<rect x="26" y="44" width="68" height="42" rx="11"/><rect x="38" y="27" width="44" height="14" rx="6" '
    'opacity=".45"/><rect x="96" y="55" width="8" height="5" rx="2"/><circle cx="60" cy="68" r="6" fill="#fff"/>',
    "Teapot": '<ellipse cx="60" cy="66" rx="27" ry="22"/><path d="M38 74L17 48h9l14 10z"/><circle cx="60" cy="39" r="5"/>'
    '<path d="M84 54q17-2 16 11t-16 12" fill="none" stroke-width="5"/>',
    "Mug": '<path d="M36 38h42v38q0 11-11 11H47q-11 0-11-11z"/><path d="M78 48q16 0 16 13t-16 13" fill="none" '
    'stroke-width="6"/>',
}


def _picture(product: Product) -> str:
    colour = product.colour
    return (
        f'<svg viewBox="0 12 120 92" aria-hidden="true" fill="{colour}" stroke="{colour}" stroke-width="0" '
        f'style="background:{colour}1f">{_SHAPES[product.category]}</svg>'
    )


def _options(labels: tuple[str, ...], chosen: str = "") -> str:
    return "".join(f"<option{' selected' * (label == chosen)}>{label}</option>" for label in labels)


def layout(title: str, body: str, user: str | None, in_cart: int, query: str) -> str:
    account = '<a href="/orders">Orders</a><a href="/logout">Sign out</a>' if user else '<a href="/login">Sign in</a>'
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><title>{escape(title)} · Hob &amp; Hearth</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="/style.css">
<header><a class="brand" href="/">Hob &amp; Hearth</a>
<form role="search" action="/search">
<input type="search" name="q" aria-label="Search" placeholder="Kettles, toasters, teapots…" value="{escape(query)}">
<button>Go</button></form>
<nav><a href="/prices">Price list</a>{account}<a href="/cart">Cart ({in_cart})</a></nav></header>
<main>{body}</main></html>"""


def _grid(products: list[Product]) -> str:
    cards = "".join(
        f'<a class="card" href="/products/{p.id}">{_picture(p)}<span>{p.name}</span> <b>${p.price:.2f}</b></a>'
        for p in products
    )
    return f'<div class="grid">{cards}</div>'


def home(products: list[Product]) -> str:
    return f'<h1>Good things for the kitchen</h1><p class="quiet">A practice shop. Nothing here costs real money.</p>{_grid(products)}'


def results(query: str, sort: str, products: list[Product]) -> str:
    return f"""<div class="split"><h1>{len(products)} result{"s" * (len(products) != 1)} for “{escape(query)}”</h1>
<form action="/search"><input type="hidden" name="q" value="{escape(query)}">
<label>Sort by <select name="sort" onchange="this.form.submit()">{_options(SORTS, sort)}</select></label></form></div>
{_grid(products)}"""


def product(p: Product) -> str:
    return f"""<div class="product">{_picture(p)}<div><h1>{p.name}</h1><p class="price">${p.price:.2f}</p>
<p>{p.blurb}</p><p class="quiet">Rated {p.rating} of 5 · {p.stock} in stock</p>
<form method="post" action="/cart" class="row"><input type="hidden" name="product" value="{p.id}">
<label>Quantity <input type="number" name="quantity" value="1" min="1" max="{p.stock}" required></label>
<button>Add to cart</button></form></div></div>"""


def _table(headings: tuple[str, ...], rows: list[tuple[object, ...]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def prices(products: list[Product]) -> str:
    rows: list[tuple[object, ...]] = [
        (f'<a href="/products/{p.id}">{p.name}</a>', p.category, f"{p.price:.2f}", p.rating, p.stock) for p in products
    ]
    return "<h1>Price list</h1>" + _table(("Product", "Category", "Price", "Rating", "Stock"), rows)


def _bill(items: list[Product], removable: bool = False) -> str:
    remove = '<form method="post" action="/cart/remove"><button class="plain" name="product" value="{}">Remove</button></form>'
    rows: list[tuple[object, ...]] = [
        (p.name, count, f"${p.price * count:.2f}", *[remove.format(p.id)] * removable)
        for p, count in Counter(items).items()
    ]
    total = sum(item.price for item in items)
    return _table(("Item", "Quantity", "Price", *[""] * removable), rows) + f'<p class="price">Total ${total:.2f}</p>'


def cart(items: list[Product]) -> str:
    if not items:
        return '<h1>Your cart</h1><p class="quiet">It is empty.</p>'
    return f'<h1>Your cart</h1>{_bill(items, removable=True)}<a class="button" href="/checkout">Checkout</a>'


def checkout(items: list[Product]) -> str:
    return f"""<h1>Checkout</h1><form method="post" action="/checkout" class="product"><div class="panel">
<label>Name <input name="name" value="Demo customer" required></label>
<label>Address <input name="address" value="1 Example Street" required></label>
<label>Delivery <select name="delivery">{_options(DELIVERY)}</select></label></div>
<div>{_bill(items)}<button>Place order</button></div></form>"""


def confirmation(order: Order) -> str:
    return f"""<h1>Thank you</h1><p role="status">Order {order.id} is on its way to {escape(order.address)}.</p>
{_bill(list(order.items))}"""


def orders(mine: list[Order]) -> str:
    rows: list[tuple[object, ...]] = [
        (order.id, ", ".join(item.name for item in order.items), order.delivery, f"{order.total:.2f}") for order in mine
    ]
    return "<h1>Your orders</h1>" + _table(("Order", "Items", "Delivery", "Total"), rows)


def login(failed: bool) -> str:
    alert = '<p role="alert">That user name and password don’t match.</p>' * failed
    return f"""<h1>Sign in</h1><form method="post" action="/login" class="panel narrow">{alert}
<label>User name <input name="user" autocomplete="username" required></label>
<label>Password <input name="password" type="password" required></label><button>Sign in</button></form>"""
