name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -e ".[dev]"
      - run: ruff check . && ruff format --check .
      - run: mypy && mypy --platform darwin && mypy --platform win32
      - run: lint-imports
      - run: .ci/lowest

  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, python: "3.11", tests: tests }
          - { os: ubuntu-24.04, python: "3.13", tests: tests }
          - { os: macos-15, python: "3.12", tests: tests }
          # Most other tests make links, pipes, modes or signals, which Windows lacks.
          - { os: windows-2025, python: "3.12", tests: tests/test_systems.py tests/ui/test_live.py }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # Snapshots and cases are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install -e ".[test]"
      - name: Every test module imports
        run: pytest --collect-only -qq -m "external or not external"
      - run: pytest -n auto ${{ matrix.tests }}
