import unittest

from tally.expenses import Expense, read_expenses


class ReadExpenses(unittest.TestCase):
    def test_each_row_is_an_expense(self):
        self.assertEqual(read_expenses(["payer,cents,what", " Ann ,250,tea"]), [Expense("Ann", 250, "tea")])
