"""A recipe for another number of people."""

from fractions import Fraction

from .amounts import Ingredient


def scaled(recipe: list[Ingredient], serves: int, guests: int) -> list[Ingredient]:
    return [item._replace(amount=item.amount * Fraction(guests, serves)) for item in recipe]
