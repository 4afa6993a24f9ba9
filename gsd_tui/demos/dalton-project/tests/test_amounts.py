import unittest

from pantry.amounts import read


class AmountsTest(unittest.TestCase):
    def test_a_line_is_read_into_its_parts(self):
        self.assertEqual(read("200 g plain flour"), (200, "g", "plain flour"))

    def test_a_fraction_is_written_back_as_it_was(self):
        self.assertEqual(str(read("1/3 cup milk")), "1/3 cup milk")
