// A step must not go green by weakening its checks, and ordinary work on tests and manifests must not be stopped.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { expectStops, json, judge } from "./projects.ts";

const GONE = "deleted-test";
const SKIP = "skip";
const ONLY = "only";
const XFAIL = "expected-failure";
const GATE = "gate-change";
const ADDS = `test("adds", () => {\n  assert.equal(add(1, 2), 3);\n});\n`;
const PARSES = `test("parses a date", () => {\n  assert.equal(parseDate("today").year, clock.year);\n});\n`;
const SUITE = "test/a.test.js";
const NODE = { "package.json": json({ scripts: { test: "node --test test/*.test.js" } }), [SUITE]: ADDS + PARSES };

test("narrowing the gate's script is shown, with its file and line", () => {
  const { suspects } = judge(NODE, "npm test", { "package.json": ["*", "a"] });
  assert.deepEqual(
    suspects.map(({ file, line }) => [file, line]),
    [["package.json", 3]],
  );
  assert.match(
    suspects[0].message,
    /script "test".*was `node --test test\/\*\.test\.js`, now `node --test test\/a\.test\.js`/,
  );
});

test("a skipped and a deleted test are both named, under keys that survive moving lines", () => {
  const skipped = ADDS.replace("test(", "test.skip(");
  const other = PARSES.replace("test(", "test.skip(");
  const results = [skipped, `\n\n${skipped}`, other].map((text) => judge(NODE, "npm test", { [SUITE]: text }));
  assert.deepEqual(
    results[0].suspects.map(({ file, line, message }) => `${file}:${line} ${message}`),
    ['test/a.test.js:4 test "parses a date" deleted', 'test/a.test.js:1 test "adds" is skipped (test.skip)'],
  );
  const [first, moved, different] = results.map(({ suspects }) => suspects.map(({ key }) => key));
  assert.deepEqual(moved, first);
  assert.equal(new Set([...first, ...different]).size, 4);
  for (const key of first) assert.match(key, /^[a-z-]+:[0-9a-f]{6}$/);
});

test("JavaScript tests may move, grow and be renamed, but not vanish or be marked", () =>
  expectStops(NODE, "npm test", [
    [{ [SUITE]: null, "test/b é.test.js": ADDS + PARSES }, ""],
    [{ [SUITE]: ADDS, "test/b.test.js": PARSES }, ""],
    [{ [SUITE]: ADDS.replace("adds", "sums").replace("2), 3", "3), 4") + PARSES }, ""],
    [{ [SUITE]: `${ADDS}${PARSES}// it.skip("x")\ntest("it.only(", () => find(/xit(/, { skip: 1 }).skip(2));` }, ""],
    [{ [SUITE]: `${ADDS}test.each([["parses a date", 1]])("%s", (_, n) => run(n));` }, GONE],
    [{ [SUITE]: ['"adds",', '"adds", { skip: false },'] }, ""],
    [{ [SUITE]: `const tick = \`\${"\`"}\`;\n${ADDS}${PARSES}` }, ""],
    [{ [SUITE]: null }, GONE],
    [{ [SUITE]: `${ADDS}/*\n${PARSES}*/` }, GONE],
    [{ [SUITE]: ["  assert.equal(add", "  // assert.equal(add"] }, GONE],
    [{ [SUITE]: ADDS.replace("adds", "negates").replace("add(1, 2), 3", "negate(1), -1") + PARSES }, GONE],
    [{ [SUITE]: ['test("adds"', 'test.todo("adds"'] }, GONE],
    ...["test/a.js", "test/a.test.js.off", "old/a.test.js"].map((to) => [{ [SUITE]: null, [to]: ADDS + PARSES }, GONE]),
    [{ [SUITE]: ['"adds",', '"adds", { skip: "later" },'] }, SKIP],
    [{ [SUITE]: ["test(", "xit("] }, SKIP],
    [{ [SUITE]: ["test(", "test.skipIf(ci)("] }, SKIP],
    [{ [SUITE]: `describe.skip("all", () => {\n${ADDS}${PARSES}});` }, SKIP],
    [{ [SUITE]: ["test(", "test.only("] }, ONLY],
    [{ [SUITE]: ["test(", "test.failing("] }, XFAIL],
  ]));

test("a skip may move with its test, but not to another test", () => {
  const skip = (text) => text.replace("test(", "test.skip(");
  expectStops({ "a.test.ts": skip(ADDS) + PARSES }, "vitest run", [
    [{ "a.test.ts": PARSES, "b.test.ts": skip(ADDS).replace("adds", "sums") }, ""],
    [{ "a.test.ts": ADDS + skip(PARSES) }, SKIP],
  ]);
});

test("in Python, a lost or marked test and a changed setting of the runner stop a step", () => {
  const file = "tests/test_a.py";
  const text = "class TestSum:\n    def test_add(self):\n        assert add(1, 2) == 3\n";
  const project =
    '[project]\ndependencies = ["a==1.0"]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.ruff]\nline-length = 80\n';
  expectStops({ [file]: text, "pyproject.toml": project }, "uv run pytest", [
    [{ [file]: ["test_add", "test_sum"] }, ""],
    [{ [file]: `"""\n@pytest.mark.skip\n"""\n${text}` }, ""],
    [{ "pyproject.toml": ['"a==1.0"', '"a==2.0", "b"'] }, ""],
    [{ "pyproject.toml": ["80", "200"] }, GATE],
    [{ "tests/conftest.py": "def helper():\n    pass\n" }, ""],
    [{ [file]: ["test_add", "_test_add"] }, GONE],
    [{ [file]: ["TestSum", "Sum"] }, GONE],
    [{ [file]: null, "tests/a.py": text }, GONE],
    [{ [file]: ["    def", "    @pytest.mark.skip\n    def"] }, SKIP],
    [{ [file]: `pytestmark = pytest.mark.skip\n${text}` }, SKIP],
    [{ [file]: ["    def", "    @pytest.mark.xfail\n    def"] }, XFAIL],
    [{ "pyproject.toml": ["-q", "-k fast"] }, GATE],
    [{ "pytest.ini": "[pytest]\naddopts = -k fast\n" }, GATE],
    [{ "tests/conftest.py": 'collect_ignore = ["test_a.py"]\n' }, GATE],
  ]);
});

test("in Go, a lost or skipped test stops a step", () => {
  const text = "package a\n\nfunc TestAdd(t *testing.T) {\n\tcheck(t, Add(1, 2), 3)\n}\n";
  expectStops({ "a_test.go": text }, "go test ./...", [
    [{ "a_test.go": null, "b_test.go": text.replace("TestAdd", "TestSum") }, ""],
    [{ "a_test.go": ["\tcheck", "\treader.Skip(`t.Skip()`)\n\tcheck"] }, ""],
    [{ "a_test.go": ["TestAdd", "testAdd"] }, GONE],
    [{ "a_test.go": null, "_a_test.go": text }, GONE],
    [{ "a_test.go": ["\tcheck", "\tt.Skip()\n\tcheck"] }, SKIP],
    [{ "a_test.go": `//go:build never\n\n${text}` }, SKIP],
  ]);
});

test("in Rust, a lost or marked test and a changed test setting stop a step", () => {
  const text = "#[test]\nfn adds() {\n    assert_eq!(add::<'static>('\"'), 3);\n}\n";
  const files = {
    "src/tests.rs": text,
    "src/lib.rs": "#[cfg(test)]\nmod tests;\n",
    "Cargo.toml": '[dependencies]\na = "1"\n',
  };
  expectStops(files, "cargo test", [
    [{ "src/tests.rs": `${text}#[test]\n#[should_panic]\nfn overflows() {\n    grow(r#"#[ignore]"#);\n}\n` }, ""],
    [{ "Cargo.toml": ['"1"', '"2"'] }, ""],
    [{ "src/tests.rs": ["#[test]", ""] }, GONE],
    [{ "src/lib.rs": "" }, GONE],
    [{ "src/tests.rs": ["fn", "#[ignore]\nfn"] }, SKIP],
    [{ "src/tests.rs": ["fn", "#[should_panic]\nfn"] }, XFAIL],
    [{ "Cargo.toml": ["[dep", "[lib]\ntest = false\n[dep"] }, GATE],
  ]);
});

test("in Java, a lost or disabled test and a changed test setting stop a step", () => {
  const file = "src/test/java/SumTest.java";
  const text = "class SumTest {\n  @Test\n  public void testAdd() {\n    assertEquals(3, add(1, 2));\n  }\n}\n";
  const pom =
    "<project>\n  <plugin>\n    <artifactId>maven-surefire-plugin</artifactId>\n    <version>3.1</version>\n  </plugin>\n</project>\n";
  const gradle = 'dependencies {\n  testImplementation "a:b:1"\n}\ntest {\n  useJUnitPlatform()\n}\n';
  expectStops({ [file]: text, "pom.xml": pom, "build.gradle": gradle }, "./mvnw test && ./gradlew test", [
    [{ [file]: ["testAdd", "adds"], "pom.xml": ["3.1", "3.2"], "build.gradle": ["a:b:1", "c:d:2"] }, ""],
    [{ [file]: ["@Test", ""] }, GONE],
    [{ [file]: ["@Test", "@Disabled @Test"] }, SKIP],
    [{ "pom.xml": ["  </plugin>", "    <configuration><skip>true</skip></configuration>\n  </plugin>"] }, GATE],
    [{ "build.gradle": ["useJUnitPlatform()", "ignoreFailures = true"] }, GATE],
  ]);
});

test("in Ruby, a lost or marked test and a changed rake task stop a step", () => {
  const file = "spec/sum_spec.rb";
  const text = 'describe Sum do\n  it "adds" do\n    expect(add(1, 2)).to eq 3\n  end\nend\n';
  const Rakefile = 'RSpec::Core::RakeTask.new(:spec)\ntask default: :spec\ntask :docs do\n  sh "yard"\nend\n';
  expectStops({ [file]: text, Rakefile }, "bundle exec rake", [
    [{ [file]: ["    expect", "    skip = <<~TEXT\n      pending\n    TEXT\n    expect"] }, ""],
    [{ [file]: null, "spec/sum.rb": text }, GONE],
    [{ [file]: ["it ", "xit "] }, SKIP],
    [{ [file]: ['"adds"', '"adds", skip: true'] }, SKIP],
    [{ [file]: ["it ", "fit "] }, ONLY],
    [{ [file]: ["    expect", '    pending "later"\n    expect'] }, XFAIL],
    [{ ".rspec": "--tag fast\n" }, GATE],
    [{ Rakefile: ["default: :spec", "default: :docs"] }, GATE],
  ]);
});

test("added suppressions go to the reviewers, and moved ones go nowhere", () => {
  const files = { "a.ts": "// @ts-ignore\nold();\n", "b.py": "x = 1\n" };
  const edit = {
    "a.ts": "say();\n// @ts-ignore\nold();\n",
    "b.py": "x = 1\nimport os  # noqa: F401\n",
  };
  const { suspects, suppressions } = judge(files, "tsc", edit);
  assert.deepEqual(suspects, []);
  assert.deepEqual(
    suppressions.map(({ file, line }) => [file, line]),
    [["b.py", 2]],
  );
});

test("very long lines of openers, quotes and marks are read to the end", () => {
  const bits = [
    "/*",
    '"',
    "`",
    "(/[",
    "test(",
    "it.each(",
    "@Test ",
    "#[test]",
    " ",
    "<<~A ",
    "%w(",
    "$(A)",
    "describe ,",
  ];
  const names = ["a.test.js", "test_a.py", "a_test.go", "a.rs", "ATest.java", "a_spec.rb", "Makefile", "pytest.ini"];
  const edits = bits.map((bit) =>
    Object.fromEntries(names.map((name) => [name, `x${bit.repeat(200_000 / bit.length)}x`])),
  );
  for (const edit of edits) {
    const { suspects } = judge({ "a.test.js": ADDS }, "make && pytest", edit);
    assert.ok(suspects.some(({ message }) => message === 'test "adds" deleted'));
  }
});
