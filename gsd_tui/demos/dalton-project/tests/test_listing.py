import unittest

from pantry.amounts import read
from pantry.listing import listing


class ListingTest(unittest.TestCase):
    def test_the_list_is_sorted_by_name(self):
        text = listing([read("20 g flour"), read("50 g butter")])
        self.assertEqual(text, "[ ] 50 g butter\n[ ] 20 g flour")
