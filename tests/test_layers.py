from world import ROOT


def test_imports_point_down_the_layers_that_pyproject_lists(world):
    done = world.run("lint-imports", "--no-cache", cwd=ROOT, PYTHONPATH=ROOT / "src")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 kept, 0 broken" in done.stdout
