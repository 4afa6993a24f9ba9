import pytest

from gsd_tui.runners.evidence.behaviour import exercises_code


@pytest.mark.parametrize(
    "command",
    [
        "pytest tests/test_build.py -q",
        "cd web && npx vitest run src/list.test.ts | tail -5",
        "pnpm vitest run src/lib/format.test.ts",
        "npx jest build",
        "npm run test -- sync.test.js",
        "npm run build && npm test",
        "cargo test -p shed format",
        "./gradlew testDebugUnitTest",
        "bash check.sh",
        "python3 app.py list | grep -q drill",
        "python3 -m shed list | grep -q drill",
        "python3 -c 'import app; assert app.tools()'",
        "bash -c 'go test ./...'",
        "pytest -n 4",
        "./gradlew :app:testDebugUnitTest",
        "python3 -m unittest -q tests.test_shed",
        "node --test",
        "./run_tests.sh",
        "npm run test:unit",
        "uv run pytest",
        "Z:/py/python.exe check.py",
        "'C:\\My Python\\python.EXE' check.py",
    ],
)
def test_a_command_that_runs_the_code(command):
    assert exercises_code(command)


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "grep -q 'pytest' README.md && test -f app.py",
        "npx tsc --noEmit",
        "npm run lint && npm run build",
        "cargo check",
        "cargo clippy --tests",
        "uv run ruff check .",
        "./gradlew assembleDebug",
        "mix compile --warnings-as-errors",
        "python3 -m py_compile app.py",
        "python3 -m pip show shed",
        "python3 -m tomllib",
        "pytest --collect-only",
        "node --check app.js",
        "bash -n run.sh",
        "make",
        "./gradlew :app:compileDebugKotlin :app:lintDebug",
        "node ./node_modules/typescript/lib/tsc.js -noEmit && node esbuild.config.mjs",
        "python3 build.py",
        "adb devices | grep -q emulator",
        "cd test && cp a b",
        "python3 -c 'import app'",
        "node -e \"if (!require('fs').readFileSync('a.js').includes('x')) process.exit(1)\"",
        "python3 - <<'EOF'\nprint(open('app.py').read())\nEOF",
        "bash -c 'ls app.py'",
    ],
)
def test_a_command_that_only_reads_builds_or_lints(command):
    assert not exercises_code(command)
