"""Record what the real test runners print, into runners/. Usage: python tests/checks/record.py [RUNNER...]

Every runner gets the same suite: `adds` and `keeps order` pass, `later` is skipped, and `total` and `rounds` fail
until the word WRONG in them becomes 100. A "broken" suite has one more file, which cannot be loaded.
The runners must be on PATH; NODE_MODULES names a folder with Jest, Vitest and Mocha, and JARS one with JUnit 4.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent

PYTEST = """import pytest
def test_adds(): pass
def test_total(): assert WRONG == 100
class TestCart:
    @pytest.mark.parametrize("price", ["1 - 2"])
    def test_rounds(self, price): assert WRONG == 100
    def test_keeps_order(self): pass
@pytest.mark.skip(reason="no database")
def test_later(): pass
"""
UNITTEST = '''import unittest
class Cart(unittest.TestCase):
    def test_adds(self): pass
    def test_keeps_order(self): print("noise")
    def test_total(self): self.assertEqual(WRONG, 100)
    def test_rounds(self):
        """It rounds."""
        for cents in (1, 2):
            with self.subTest(cents=cents): self.assertEqual(WRONG, 100)
    @unittest.skip("no database")
    def test_later(self): pass
'''
JAVASCRIPT = """
it("adds", () => {});
it("total", () => { assert.equal(WRONG, 100); });
describe("cart", () => {
  it("rounds (up)", () => { assert.equal(WRONG, 100); });
  it("keeps order", () => {});
  it.skip("later", () => {});
});
"""
REQUIRE = 'const assert = require("node:assert");\n'
IMPORT = 'import assert from "node:assert";\nimport { it, describe } from "%s";\n'
EXITS = "echo 'process.exit(0)' > exits.test.mjs; node --test"
GO = """package cart
import "testing"
func TestAdds(t *testing.T) {}
func TestKeepsOrder(t *testing.T) {}
func TestTotal(t *testing.T) { if WRONG != 100 { t.Fatal("wrong total") } }
func TestRounds(t *testing.T) { t.Run("up", func(t *testing.T) { if WRONG != 100 { t.Error("wrong") } }) }
func TestLater(t *testing.T) { t.Skip("no database") }
"""
RUST = """#[cfg(test)]
mod cart {
    #[test] fn adds() {}
    #[test] fn total() { assert_eq!(WRONG, 100); }
    #[test] fn rounds() { assert_eq!(WRONG, 100); }
    #[test] #[ignore = "no database"] fn later() {}
}
"""
JAVA = """package shop;
import org.junit.jupiter.api.*;
public class CartTest {
    @Test public void adds() {}
    @Test public void keepsOrder() {}
    @Test public void total() { Assertions.assertEquals(100, WRONG); }
    @Test public void rounds() { if (WRONG != 100) throw new IllegalStateException("wrong"); }
    @Test @Disabled public void later() {}
}
"""
JUNIT_4 = JAVA.replace(".jupiter.api", "").replace("Assertions", "Assert").replace("Disabled", "Ignore")
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId>
<version>1</version><properties><maven.compiler.release>11</maven.compiler.release></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
<version>5.10.2</version><scope>test</scope></dependency></dependencies><build><plugins>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
</plugins></build></project>"""
GRADLE = 'plugins { id "java" }\ndependencies { testImplementation fileTree(System.getenv("JARS")) }\n'
RSPEC = """RSpec.describe "cart" do
  it("adds") {}
  it("keeps order") {}
  it("total") { expect(WRONG).to eq 100 }
  [1].each { it("rounds") { expect(WRONG).to eq 100 } }
  it("later") { skip "no database" }
end
"""

# runner: (the suite, the file that breaks it, {recording: command}). A recording's name starts with the suite's state.
SUITES = {
    "pytest": (
        {"test_cart.py": PYTEST},
        {"test_tax.py": "import missing\n"},
        {
            "failing": "pytest",
            "failing-quiet": "pytest -q",
            "failing-verbose": "pytest -v --color=yes",
            "failing-bail": "pytest -q -x",
            "failing-junit": "pytest -q --junitxml=out.xml >/dev/null; cat out.xml",
            "passing": "pytest -q",
            "passing-none": "pytest -q -k typo",
            "broken": "pytest -q",
        },
    ),
    "unittest": (
        {"test_cart.py": UNITTEST},
        {"test_tax.py": "import missing\n"},
        {
            "failing": "python -m unittest",
            "failing-verbose": "python -m unittest -v",
            "passing": "python -m unittest",
            "passing-none": "python -m unittest -k typo",
            "broken": "python -m unittest",
        },
    ),
    "jest": (
        {"package.json": '{"scripts": {"test": "jest"}}', "cart.test.js": REQUIRE + JAVASCRIPT},
        {"tax.test.js": 'require("./missing");'},
        {
            "failing": "npm test",
            "failing-quiet": "jest --verbose=false --colors",
            "passing": "jest",
            "passing-none": "jest typo --passWithNoTests",
            "broken": "jest",
        },
    ),
    "vitest": (
        {"package.json": '{"type": "module"}', "cart.test.js": IMPORT % "vitest" + JAVASCRIPT},
        {"tax.test.js": 'import "./missing";'},
        {
            "failing": "vitest run",
            "failing-verbose": "vitest run --reporter=verbose",
            "failing-bail": "vitest run --bail=1",
            "passing": "vitest run",
            "passing-none": "vitest run typo --passWithNoTests",
            "broken": "vitest run",
        },
    ),
    "mocha": (
        {"test/cart.js": REQUIRE + JAVASCRIPT},
        {},
        {"failing": "mocha", "passing": "mocha", "passing-none": "mocha -g typo"},
    ),
    "node": (
        {"cart.test.mjs": IMPORT % "node:test" + JAVASCRIPT},
        {"tax.test.mjs": 'import "./missing.mjs";'},
        {
            "failing": "node --test --test-reporter=tap",
            "failing-spec": "node --test --test-reporter=spec",
            "passing": "node --test --test-reporter=tap",
            "passing-spec": "node --test --test-reporter=spec",
            "passing-exits": f"{EXITS} --test-reporter=tap; rm exits.test.mjs",
            "passing-exits-spec": f"{EXITS} --test-reporter=spec; rm exits.test.mjs",
            "broken": "node --test --test-reporter=tap",
            "broken-spec": "node --test --test-reporter=spec",
        },
    ),
    "bun": (
        {"cart.test.js": IMPORT % "bun:test" + JAVASCRIPT},
        {"tax.test.js": 'import "./missing";'},
        {
            "failing": "bun test",
            "failing-quiet": "CLAUDECODE=1 bun test",
            "failing-bail": "bun test --bail",
            "passing": "bun test",
            "broken": "bun test",
        },
    ),
    "go": (
        {"go.mod": "module shop\ngo 1.20\n", "cart/cart_test.go": GO, "docs/docs.go": "package docs\n"},
        {"tax/tax_test.go": "package tax\nvar _ = missing\n"},
        {
            "failing": "go test ./...",
            "failing-verbose": "go test -v ./...",
            "failing-json": "go test -json ./...",
            "passing": "go test ./...",
            "passing-verbose": "go test -v ./...",
            "passing-none": "go test -run Typo ./...",
            "broken": "go test -v ./...",
        },
    ),
    "cargo": (
        {
            "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": RUST,
            "tests/order.rs": "#[test] fn keeps_order() {}\n",
        },
        {"tests/tax.rs": "use missing;\n"},
        {
            "failing": "cargo test --no-fail-fast",
            "failing-quiet": "cargo test -q --no-fail-fast",
            "failing-bail": "cargo test",
            "passing": "cargo test",
            "passing-none": "cargo test typo",
            "broken": "cargo test",
        },
    ),
    "maven": (
        {"pom.xml": POM, "src/test/java/shop/CartTest.java": JAVA},
        {},
        {
            "failing": "mvn -o test",
            "failing-quiet": "mvn -o -q test",
            "passing": "mvn -o test",
            "passing-junit": "mvn -o -q test >log 2>&1; sed '/<property /d' target/surefire-reports/TEST-*.xml",
        },
    ),
    "gradle": (
        {"build.gradle": GRADLE, "settings.gradle": "", "src/test/java/shop/CartTest.java": JUNIT_4},
        {},
        {
            "failing": "gradle --offline --no-daemon test",
            "failing-junit": "cat build/test-results/test/*.xml",
            "passing": "gradle --offline --no-daemon test",
            "passing-junit": "cat build/test-results/test/*.xml",
        },
    ),
    "rspec": (
        {"spec/cart_spec.rb": RSPEC},
        {"spec/tax_spec.rb": 'require "missing"\n'},
        {
            "failing": "rspec",
            "failing-verbose": "rspec -fd",
            "passing": "rspec",
            "passing-none": "rspec -e typo",
            "broken": "rspec",
        },
    ),
}


def lay_out(runner, state, project):
    suite, breakage, _ = SUITES[runner]
    for name, text in (suite | breakage if state == "broken" else suite).items():
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("WRONG", "90" if state == "failing" else "100"))


def record(runner, project):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    if runner in ("jest", "vitest"):
        (project / "node_modules").symlink_to(os.environ["NODE_MODULES"])
    for name, command in SUITES[runner][2].items():
        lay_out(runner, name.partition("-")[0], project)
        done = subprocess.run(f"exec 2>&1; {command}", shell=True, cwd=project, env=env, stdout=subprocess.PIPE)
        (HERE / "runners" / f"{runner}.{name}.txt").write_text(anonymous(done.stdout.decode(), project))


def anonymous(text, project):
    text = text.replace(str(project), "/project").replace(os.environ.get("NODE_MODULES", "\0"), "/node_modules")
    text = re.sub(r"(?:\.\./)*[\w/.-]*/(node_modules|lib/python|bin/python)", r"/\1", text)
    return re.sub(r'hostname="[^"]*"', 'hostname="host"', text)


if __name__ == "__main__":
    for runner in sys.argv[1:] or SUITES:
        folder = Path(tempfile.mkdtemp()).resolve()
        record(runner, folder)
        shutil.rmtree(folder)
