"""A UAT file in use: showing its tests, answering them, starting one and accepting its phase."""
