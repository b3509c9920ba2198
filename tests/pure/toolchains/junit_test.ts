// JUnit reports as real runners write them. In each sample, alpha and beta fail, and one test is skipped.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { compare, toBaseline } from "../../../scripts/lib/toolchains/failures/compare.ts";
import { readJunit } from "../../../scripts/lib/toolchains/failures/junit.ts";
import { test } from "../../support/harness.ts";

const sample = (name) => readFileSync(new URL(`../../samples/junit/${name}.xml`, import.meta.url), "utf8");
const read = (...texts) =>
  readJunit(
    texts.map((text) => ({ path: "report.xml", text })),
    "/project",
  );
const idsIn = (reading) => reading.failures.map(({ id }) => id).sort();

const EXPECTED = {
  maven: { ran: 3, ids: ["shop.MathTest > alpha", "shop.MathTest > beta"] },
  gradle: { ran: 3, ids: ["shop.MathTest > alpha", "shop.MathTest > beta"] },
  dotnet: { ran: 3, ids: ["Shop.Tests.MathTests > alpha", 'Shop.Tests.MathTests > beta(text: "a")'] },
  rspec: { ran: 3, ids: ["spec.a_spec > math alpha", "spec.a_spec > math beta"] },
  pytest: { ran: 4, ids: ["test_a > test_alpha", "test_a > test_beta[2]"] },
  node: { ran: 3, ids: ["beta", "math > alpha"] },
};

for (const [tool, expected] of Object.entries(EXPECTED)) {
  test(`${tool}: the failures and the tests that ran are read`, () => {
    const reading = read(sample(tool));
    assert.equal(reading.unreadableReason, undefined);
    assert.deepEqual({ ran: reading.ran, ids: idsIn(reading) }, expected);
  });

  test(`${tool}: moved lines and new timings are no worse, and another failing test is new`, () => {
    const known = toBaseline(read(sample(tool)));
    const later = sample(tool)
      .replace(/(\.(?:rb|py|java|js):|line )\d+/g, "$177")
      .replace(/time="[^"]*"/g, 'time="9"');
    assert.equal(compare(known, read(later.replaceAll("\n", "\r\n"))).noWorse, true);
    assert.equal(compare(known, read(later.replaceAll("alpha", "delta"))).fresh.length, 1);
  });
}

test("a class or file that could not be set up is doubt, also beside readable reports", () => {
  for (const tool of ["maven", "gradle", "pytest"]) {
    assert.match(read(sample(tool), sample(`${tool}-doubt`)).unreadableReason, /hides others/, tool);
  }
  assert.match(read(sample("rspec-doubt")).unreadableReason, /holds no failure/);
});

test("a report that is missing, cut short, of another kind or miscounted is doubt", () => {
  assert.match(read().unreadableReason, /no report/);
  assert.match(read("").unreadableReason, /report\.xml is not complete XML/);
  assert.match(read(sample("gradle").slice(0, 900)).unreadableReason, /not complete XML/);
  assert.match(read("<TestRun><Results /></TestRun>").unreadableReason, /not JUnit XML/);
  assert.match(read(sample("rspec").replace('errors="0"', 'errors="1"')).unreadableReason, /counted 3 where 2/);
});

test("a failure shows its message as text", () => {
  assert.match(read(sample("pytest")).failures[0].text, /é <b> & c/);
  assert.match(read(sample("dotnet")).failures[0].text, /Values differ\n +Expected: 2/);
});

test("a large report full of entities and terminal colours is read", () => {
  const failure = '<failure message="&quot;a&quot; &lt; b&#10;&#x1B;[31m">\u001b[31m&amp;</failure>';
  const cases = Array.from({ length: 3000 }, (_, n) => `<testcase classname="a" name="t${n}">${failure}</testcase>`);
  const reading = read(`<testsuite>${cases.join("")}</testsuite>`);
  assert.equal(reading.unreadableReason, undefined);
  assert.equal(reading.failures.length, 3000);
});
