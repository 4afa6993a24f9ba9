import pytest

from gsd_tui.runners.specs import is_spec, nearest_specs


@pytest.mark.parametrize(
    "path", ["a.test.tsx", "a/b.spec.mjs", "test_a.py", "a_test.go", "src/__tests__/a.js", "tests/a.rs", "test/a.js"]
)
def test_specs(path):
    assert is_spec(path)


@pytest.mark.parametrize(
    "path", ["latest.py", "tests/conftest.py", "a.test.js.snap", "api.spec.md", "test/helper.js", "fixtures/test_a.py"]
)
def test_other_files(path):
    assert not is_spec(path)


@pytest.mark.parametrize(
    ("changed", "found", "others"),
    [
        ("src/a.ts", "src/a.test.ts", "src/b.test.ts lib/x/a.test.ts src/test_a.py"),
        ("src/UserCard.vue", "src/__tests__/user-card.js", "src/__tests__/b.js"),
        ("pkg/ui/a.py", "tests/ui/test_a.py", "tests/db/test_a.py tests/test_a.py"),
        ("pkg/ui/a.py", "tests/features/test_a.py", "tests/ui/test_b.py"),
        ("pkg/ui/a.py", "tests/ui/test_b.py", "tests/db/test_c.py tests/test_d.py"),
        ("pkg/a.py", "tests/test_b.py tests/test_c.py", "tests/e2e/test_d.py"),
        ("src/cart/index.ts", "test/cart.test.ts", "src/user/index.test.ts"),
        ("src/routes/(app)/[id]/+page.svelte", "src/routes/(app)/[id]/page.test.ts", "src/routes/page.test.ts"),
        ("web/src/a.js", "web/b.test.js", "web/package.json api/package.json api/src/a.test.js"),
        ("x/a.go", "x/a_test.go x/b_test.go", "y/a_test.go"),
        ("x/a.go", "", "y/a_test.go a_test.go"),
        ("src/a.rs", "src/a.rs tests/a.rs", "tests/b.rs"),
        ("tests/test_a.py", "tests/test_a.py", "tests/test_b.py"),
        ("tests/test_deleted.py", "", "tests/test_b.py"),
        ("README.md", "", "test_a.py"),
        ("a.js", "", "node_modules/x/a.test.js"),
    ],
)
def test_nearest(changed, found, others):
    assert nearest_specs([changed], f"{found} {others}".split()) == found.split()


def test_the_limit_keeps_the_nearest():
    paths = [f"tests/test_{number}.py" for number in range(50)] + ["tests/test_z.py"]
    found = nearest_specs(["a.py", "z.py", "tests/test_9.py"], paths)
    assert (len(found), found[:2]) == (30, ["tests/test_9.py", "tests/test_z.py"])
