import unittest

from tally.transfers import transfers


class Transfers(unittest.TestCase):
    def test_the_largest_debt_is_paid_first(self):
        self.assertEqual(transfers({"Ann": 60, "Bo": -15, "Cy": -45}), [("Cy", "Ann", 45), ("Bo", "Ann", 15)])
