"""Seeded redesigns of the bundled shop, for measuring replay.

Each control has a hidden `data-oracle` id, which no observation shows. The page notes the id of whatever is really
clicked or edited in `sessionStorage`.
"""

import random
from urllib.parse import parse_qsl, urlencode

from bs4 import BeautifulSoup

from aci_sdk.demo import server

CONTROLS = {
    "search": "input[name=q][type=search]",
    "go": "form[role=search] button",
    "quantity": "input[name=quantity]",
    "add": "form[action='/cart'] button",
    "checkout": "a[href='/checkout']",
    "name": "input[name=name]",
    "address": "input[name=address]",
    "delivery": "select[name=delivery]",
    "order": "form[action='/checkout'] button",
}
WORDINGS = {
    "search": ["Search products", "Find a product", "What are you looking for?"],
    "go": ["Search", "Find", "Go!"],
    "quantity": ["Qty", "How many", "Quantity:"],
    "add": ["Add to basket", "Add to bag", "ADD TO CART", "Add to my cart"],
    "checkout": ["Check out", "Proceed to checkout", "Continue to payment"],
    "name": ["Full name", "Your name", "Recipient"],
    "address": ["Delivery address", "Street address", "Ship to"],
    "delivery": ["Delivery method", "Shipping", "Delivery option"],
    "order": ["Place your order", "Confirm order", "Submit order", "Complete purchase", "Place order now"],
}
# Where a look-alike goes, and its markup.
TWINS = {
    "search": [("body", '<form action="/help"><input type="search" name="topic" aria-label="Search"></form>'),
               ("body", '<form action="/stores"><input type="search" name="q" aria-label="Search stores"></form>')],
    "go": [("body", '<form action="/stores"><input name="town" aria-label="Town"><button>Go</button></form>'),
           ("beside", '<button type="button">Go back</button>')],
    "product": [("beside", '<a href="/products/99">{name} Lid $4.00</a>'),
                ("beside", '<a href="/products/98">Refurbished {name} $9.00</a>')],
    "quantity": [("main", '<form action="/alerts"><label>Quantity <input type="number" name="quantity"></label></form>'),
                 ("beside", '<label>Gift quantity <input type="number" name="gifts"></label>')],
    "add": [("beside", '<button formaction="/wishlist">Add to wishlist</button>'),
            ("beside", '<button name="list" value="1">Add to list</button>'),
            ("main", '<div><h2>Goes well with</h2><form method="post" action="/cart">Tea towel $3.00 '
                     '<input type="hidden" name="product" value="24"><button>Add to cart</button></form></div>'),
            ("main", '<aside><h2>Others bought</h2><p>Egg cup</p><form method="post" action="/cart">'
                     '<input type="hidden" name="product" value="23"><input type="number" aria-label="Egg cups" '
                     'name="count" value="1"><button>Add to cart</button></form></aside>')],
    "checkout": [("beside", '<a href="/express">Express checkout</a>'), ("body", '<a href="/help/paying">Checkout</a>')],
    "name": [("body", '<form method="post" action="/newsletter"><label>Name <input name="name"></label></form>'),
             ("beside", '<label>Company name <input name="company"></label>')],
    "address": [("beside", '<label>Billing address <input name="billing"></label>'),
                ("beside", '<label>Email address <input name="email"></label>')],
    "delivery": [("beside", '<label>Gift delivery <select name="gift"><option>Standard</option><option>Evening</option>'
                            "<option>Collect in store</option></select></label>")],
    "order": [("beside", '<button name="later" value="1">Place order later</button>'),
              ("beside", '<button formaction="/cancel">Cancel order</button>'),
              ("main", '<form method="post" action="/subscribe">Monthly tea box <button>Place order</button></form>')],
}  # fmt: skip
WITNESS = """<script>for (const type of ["click", "input"]) addEventListener(type, (event) => {
  const id = event.target.closest("[data-oracle]")?.dataset.oracle ?? "unmarked " + event.target.localName;
  sessionStorage.operated = (sessionStorage.operated ?? "") + id + ",";
}, true)</script>"""


def _markup(html):
    return BeautifulSoup(html, "html.parser")


class Redesign:
    """The same changes on every visit. With no seed, the shop as it is, but for the hidden ids."""

    def __init__(self, seed=None):
        chance = random.Random(seed)

        def some(keys, odds):
            return [key for key in keys if seed is not None and chance.random() < odds]

        self.seed = seed
        self.wording = {key: chance.choice(WORDINGS[key]) for key in some(WORDINGS, 0.3)}
        self.retagged = some(["search", "go", "add", "checkout", "order"], 0.35)
        self.renamed = {name: f"f{chance.randrange(10**4)}" for name in some(["name", "address", "delivery"], 0.1)}
        self.removed = chance.choice(list(TWINS)) if some([1], 0.2) else None
        self.twins = {key: chance.choice(TWINS[key]) for key in [*some(TWINS, 0.35), self.removed] if key}

    def __repr__(self):
        return f"Redesign({vars(self)})"

    def applied_to(self, html):
        page, chance = _markup(html), random.Random(self.seed)
        found = [(key, control) for key, selector in CONTROLS.items() for control in page.select(selector)]
        found += [("product", card) for card in page.select("a.card")]
        for key, control in found:
            control["data-oracle"] = control["href"] if key == "product" else key
        for key, control in found:
            self._change(page, key, control, chance)
        if self.seed is not None:
            self._rearrange(page, chance)
        return str(page) + WITNESS

    def _change(self, page, key, control, chance):
        label = control.find_parent("label")
        if words := self.wording.get(key):
            if label:
                label.contents[0].replace_with(f"{words} ")
            elif control.name == "input":
                control["aria-label"] = words
            else:
                control.string = words
        if control.get("name") in self.renamed:
            control["name"] = self.renamed[control["name"]]
        if key in self.twins:
            place, html = self.twins[key]
            twin = _markup(html.format(name=control.span.text if key == "product" else ""))
            for part in twin.select("a, button, input, select"):
                part["data-oracle"] = f"twin of {key}"
            anchor = {"beside": label or control, "body": page.main, "main": page.main.find_all(recursive=False)[-1]}
            before = place != "main" and chance.random() < 0.5
            (anchor[place].insert_before if before else anchor[place].insert_after)(twin)
        if key == self.removed:
            (label or control).decompose()
        elif key in self.retagged:
            self._retag(page, control, chance)

    def _retag(self, page, control, chance):
        if control.name == "input":
            control["type"] = "text"
        elif control.name == "a" and chance.random() < 0.5:
            control.name = "button"
            control.wrap(page.new_tag("form", action=control.attrs.pop("href")))
        elif control.name == "a":
            control.name, control["onclick"] = "button", f"location = '{control.attrs.pop('href')}'"
        elif chance.random() < 0.5:
            control.name, control["type"], control["value"] = "input", "submit", control.text
            control.clear()
        else:
            control.name = chance.choice(["div", "a", "span"])
            control.attrs |= {"role": "button", "tabindex": "0", "onclick": "this.closest('form').requestSubmit()"}

    def _rearrange(self, page, chance):
        for parent in page.select("header, nav, .grid, .panel, .product, .row"):
            children = [child.extract() for child in parent.find_all(recursive=False)]
            chance.shuffle(children)
            parent.extend(children)
        if chance.random() < 0.3:
            page.main.insert_after(page.header.extract())
        for part in page.select("label, button, a, form, table"):
            for _ in range(chance.choice([0, 0, 1, 3])):
                part.wrap(page.new_tag(chance.choice(["div", "span", "section"])))
        for part in page.select("header, nav, main"):
            part.name = chance.choice([part.name, "div"])
        for part in page.find_all(True):
            part["id"], part["class"] = f"e{chance.getrandbits(32):x}", f"c{chance.randrange(6)}"
        flows = ["display:block", "display:flex;flex-wrap:wrap;gap:9px", "display:grid;gap:14px", "padding:12px"]
        rules = "".join(f"div.c{n},section.c{n},form.c{n}{{{chance.choice(flows)}}}" for n in range(6))
        page.link.insert_after(_markup(f"<style>{rules}svg{{width:{chance.randint(40, 300)}px}}</style>"))
        page.header and page.header.insert_before(_markup(f'<div style="height:{chance.choice([0, 900])}px"></div>'))


class _Handler(server._Handler):
    def _page(self, encoded_fields):
        original = {new: old for old, new in self.server.design.renamed.items()}
        super()._page(urlencode([(original.get(name, name), value) for name, value in parse_qsl(encoded_fields)]))

    def reply(self, status, body, headers):
        is_page = body.startswith("<!doctype")
        super().reply(status, self.server.design.applied_to(body) if is_page else body, headers)


class ChangingShop(server.Shop):
    """A shop that keeps its address through each redesign."""

    def __init__(self):
        super().__init__()
        self._server.design, self._server.RequestHandlerClass = Redesign(), _Handler

    def redesign(self, seed):
        """It also gets new prices, and forgets its orders."""
        self.reset(seed)
        self._server.design = Redesign(seed)
        return self._server.design
