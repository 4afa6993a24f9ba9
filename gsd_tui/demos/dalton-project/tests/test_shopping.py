import unittest

from pantry.amounts import read
from pantry.shopping import to_buy


class ShoppingTest(unittest.TestCase):
    def test_a_shared_ingredient_is_added_up(self):
        self.assertEqual(to_buy([read("200 g flour")], [read("300 g flour")]), [read("500 g flour")])

    def test_units_are_kept_apart(self):
        self.assertEqual(len(to_buy([read("200 g flour")], [read("1 cup flour")])), 2)
