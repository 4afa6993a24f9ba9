import unittest

from tally.balances import balances
from tally.expenses import Expense


class Balances(unittest.TestCase):
    def test_odd_cents_are_not_lost(self):
        owed = balances([Expense("Ann", 100, "tea"), Expense("Bo", 0, "-"), Expense("Cy", 0, "-")])
        self.assertEqual(owed, {"Ann": 66, "Bo": -33, "Cy": -33})
