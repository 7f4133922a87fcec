"""What the two order forms have in common."""

import json
from pathlib import Path

PRICES = {"North": 11, "South": 13, "East": 17, "West": 19}


def quote(region, quantity, express):
    return f"The quote is {PRICES[region] * int(quantity or 0) + 9 * express} EUR"


def receipt(customer, quantity):
    return f"Booked under number {sum(customer.encode()) + int(quantity)}"


def book(customer, region, quantity, express, note):
    if customer.startswith("Blocked"):
        raise ValueError("This customer is over their credit limit")
    order = {"customer": customer, "region": region, "quantity": quantity, "note": note, "express": express}
    with Path("orders.jsonl").open("a") as file:
        print(json.dumps(order), file=file)
    return receipt(customer, quantity)
