"""The shopping list as text."""

from .amounts import Ingredient


def listing(ingredients: list[Ingredient]) -> str:
    return "\n".join(f"[ ] {item}" for item in ingredients)
