import unittest

from pantry.amounts import read
from pantry.scaling import scaled


class ScalingTest(unittest.TestCase):
    def test_a_recipe_for_two_doubles_for_four(self):
        self.assertEqual(scaled([read("1/2 cup milk")], 2, 4), [read("1 cup milk")])
