"""What to buy for several recipes."""

from collections import defaultdict
from fractions import Fraction

from .amounts import Ingredient


def to_buy(*recipes: list[Ingredient]) -> list[Ingredient]:
    totals: dict[tuple[str, str], Fraction] = defaultdict(Fraction)
    for recipe in recipes:
        for item in recipe:
            totals[item.unit, item.name] = item.amount
    return [Ingredient(amount, unit, name) for (unit, name), amount in totals.items()]
