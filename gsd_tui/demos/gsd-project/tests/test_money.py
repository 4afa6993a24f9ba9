import unittest

from tally.money import format_cents


class FormatCents(unittest.TestCase):
    def test_two_decimals(self):
        self.assertEqual(format_cents(1250), "12.50")

    def test_a_debt_keeps_its_sign(self):
        self.assertEqual(format_cents(-5), "-0.05")
