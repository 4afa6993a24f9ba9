import pytest

from gsd_tui.model.code_smells import findings, is_stub


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", "x = 1\r\ny = 2  # TODO: more\r\n", [("TODO", 2)]),
        ("a.js", "/*\n * FIXME later\n */\n", [("TODO", 2)]),
        ("a.svelte", "<!-- TODO -->\n", [("TODO", 1)]),
        ("a.js", 'const TODO = "TODO";\n// TODOS are listed here\n<input placeholder="x">\n', []),
        ("a.py", "def f():\n    raise NotImplementedError\n\ndef g():\n    pass\n", [("stub", 2), ("stub", 5)]),
        ("a.py", "class A(Protocol):\n    def f(self):\n        ...\n\ndef g():\n    ...\n", [("stub", 6)]),
        ("a.py", "try:\n    f()\nexcept OSError:\n    pass\n", []),
        ("a.ts", "throw new Error('Not implemented');\n", [("stub", 1)]),
        ("a.rs", "fn f() { todo!() }\n", [("stub", 1)]),
        ("a.go", 'panic("unimplemented")\n', [("stub", 1)]),
        ("a.md", "Title\n=======\n# TODO\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", [("conflict marker", 4)]),
        ("a.js", "a\n>>>>>>> theirs\n", [("conflict marker", 2)]),
        ("a.png", "\0// TODO\n", []),
    ],
)
def test_findings_have_their_kind_and_line(path, text, expected):
    assert [(found.smell, found.line) for found in findings(path, text)] == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", " \n", True),
        ("a.js", "// to come\n", True),
        ("a.py", '"""Loans.\n\nSoon.\n"""\nimport os\n\ndef lend(tool):\n    return None\n', True),
        ("a.tsx", "export default function Page() {\n  return null;\n}\n", True),
        ("a.js", "export const lend = () => {};\n", True),
        ("pkg/__init__.py", "", False),
        ("a.py", "def lend(tool):\n    return tool.lent\n", False),
        ("a.js", "export function f() { return 1; }\n", False),
        ("errors.py", "class Lost(Exception):\n    pass\n", False),
        ("index.js", "import './a.js';\n", False),
        ("a.h", "#pragma once\n#define A 1\n", False),
        ("a.md", "# Title\n", False),
    ],
)
def test_a_stub_is_a_file_that_does_nothing_yet(path, text, expected):
    assert is_stub(path, text) is expected
