"""An ingredient line, such as `1/2 cup milk`."""

from fractions import Fraction
from typing import NamedTuple


class Ingredient(NamedTuple):
    amount: Fraction
    unit: str
    name: str

    def __str__(self) -> str:
        return f"{self.amount} {self.unit} {self.name}"


def read(line: str) -> Ingredient:
    amount, unit, name = line.split(maxsplit=2)
    return Ingredient(Fraction(amount), unit, name)
