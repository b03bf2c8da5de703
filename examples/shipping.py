"""Shipping prices for a small web shop."""

from dataclasses import dataclass
from enum import Enum


class Speed(Enum):
    STANDARD = "standard"
    EXPRESS = "express"


@dataclass(frozen=True)
class Parcel:
    grams: int
    speed: Speed


class TooHeavy(ValueError):
    """No carrier takes the parcel."""


def shipping_cost(parcel: Parcel) -> int:
    """Return the price in cents."""
    if parcel.grams > 30_000:
        raise TooHeavy(f"{parcel.grams} g is over the limit")
    cents = 490 if parcel.grams <= 2_000 else 890
    if parcel.speed is Speed.EXPRESS:
        cents += 600
    return cents


def discount(code: str, cents: int) -> int:
    """Return what a voucher takes off a price."""
    if code == "FREESHIP":
        return cents
    if code.startswith("SAVE-") and cents >= 1_000:
        return 250
    return 0


def cost_per_item(cents: int, items: int) -> int:
    """Split a price between the items of an order. An empty order is a bug that testwright finds."""
    return cents // items
