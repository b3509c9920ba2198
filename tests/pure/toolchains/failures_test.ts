// A red gate against its baseline, on output captured from the real tools. docs/failure-readers.md describes the samples.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { compare, toBaseline } from "../../../scripts/lib/toolchains/failures/compare.ts";
import { failureExcerpt } from "../../../scripts/lib/toolchains/failures/excerpt.ts";
import { readFailures } from "../../../scripts/lib/toolchains/failures/read.ts";
import { failedSummary, testsRan } from "../../../scripts/lib/toolchains/failures/tests_ran.ts";
import { test } from "../../support/harness.ts";

const folder = new URL("../../samples/output/", import.meta.url);

function load(file) {
  const runs = readFileSync(new URL(file, folder), "utf8")
    .split(/^#### /m)
    .slice(1);
  return Object.fromEntries(
    runs.map((run) => {
      const [heading, name, exit] = /^(\S+) \| exit (\d+) .*\n/.exec(run);
      return [name, { output: run.slice(heading.length), exit: Number(exit) }];
    }),
  );
}

const samples = Object.fromEntries(
  readdirSync(folder)
    .filter((name) => name.endsWith(".txt"))
    .map((file) => [file.replace(".txt", ""), load(file)]),
);
const read = ({ output, exit }, root = "/project") => readFailures(output, root, exit);
const ids = (failures) => failures.map(({ id }) => id).sort();
const against = (before, now, options) =>
  compare(JSON.parse(JSON.stringify(toBaseline(read(before)))), read(now), options);
const edited = (sample, from, to) => ({ ...sample, output: sample.output.replace(from, to) });

for (const [tool, runs] of Object.entries(samples)) {
  const { base } = runs;
  const named = (pattern) => Object.entries(runs).filter(([name]) => pattern.test(name));

  test(`${tool}: the same failures pass with their lines moved, and in other forms of output`, () => {
    for (const [name, run] of named(/^(moved|same-)/)) {
      assert.deepEqual(against(base, run), { noWorse: true, fresh: [] }, name);
      assert.deepEqual(ids(read(run).failures), ids(read(base).failures), name);
    }
  });

  test(`${tool}: one fixed and one new fails, and shows only the new one`, () => {
    const { noWorse, fresh, why } = against(base, runs.swapped);
    assert.deepEqual({ noWorse, fresh: fresh.length, why }, { noWorse: false, fresh: 1, why: undefined });
    assert.match(fresh[0].id, /delta/i);
    if (tool !== "prettier") assert.match(fresh[0].text, /\.\w+:\d+/);
  });

  test(`${tool}: a repeat of a known failure is new`, () => {
    // Some tools cannot name a failure twice in one run, so they run twice.
    const { noWorse, fresh, why } = against(base, runs.repeat ?? { ...base, output: base.output.repeat(2) });
    assert.deepEqual({ noWorse, why }, { noWorse: false, why: undefined });
    assert.equal(fresh.filter(({ id }) => /beta/i.test(id)).length, 1);
  });

  test(`${tool}: a crash or a run cut short is no baseline and never passes`, () => {
    for (const [name, run] of named(/^(crash|doubt-)/)) {
      assert.ok(read(run).unreadableReason, name);
      assert.equal(against(base, run).noWorse, false, name);
      assert.equal(against(run, run).noWorse, false, name);
      assert.equal(against(run, base).noWorse, false, name);
    }
    assert.match(read({ ...base, exit: 137 }).unreadableReason, /killed/);
    assert.equal(against(base, { ...base, exit: 254 }).noWorse, false);
  });

  test(`${tool}: other failures are accounted for, and are new`, () => {
    for (const [name, run] of named(/^(swapped|more)/)) {
      assert.equal(against(run, run).noWorse, true, name);
      assert.notEqual(against(base, run).fresh.length, 0, name);
    }
  });

  test(`${tool}: an unknown tool that prints after it is doubt`, () => {
    assert.match(
      read({ ...base, output: `${base.output}3 links lead nowhere\n` }).unreadableReason,
      /3 links lead nowhere/,
    );
  });

  test(`${tool}: another folder and CRLF give the same failures`, () => {
    const root = "/home/a b (c)/src";
    const output = base.output.replaceAll("/project", root).replaceAll("\n", "\r\n");
    assert.deepEqual(read({ ...base, output }, root), read(base));
  });
}

for (const tool of Object.keys(samples).filter((tool) => !["pnpm-r", "turbo"].includes(tool))) {
  test(`${tool}: the same failures are read behind pnpm's labels, which drop blank lines`, () => {
    const { output, exit } = samples[tool].base;
    const lines = [...output.split("\n").filter(Boolean), "Failed"].map((line) => `packages/a test: ${line}`);
    const { failures, unreadableReason } = read({ output: `packages/a test$ check\n${lines.join("\n")}\n`, exit });
    assert.equal(unreadableReason, undefined);
    assert.deepEqual(
      ids(failures),
      ids(read({ output, exit }).failures).map((id) => `packages/a test: ${id}`),
    );
  });
}

test("a runner's summary tells of failures whatever the exit code, and a green one tells of none", () => {
  const runners = Object.keys(samples).filter((tool) => testsRan(samples[tool].base.output) > 0);
  assert.ok(runners.length >= 9, runners.join());
  for (const tool of runners) assert.ok(failedSummary("npm test", samples[tool].base.output), tool);
  assert.ok(failedSummary("python -m unittest | tail", "Ran 2 tests in 0.001s\r\n\r\nFAILED (failures=1)\r\n"));
  assert.equal(failedSummary("! npx jest", samples.jest.base.output), undefined);
  for (const file of readdirSync(new URL("green/", folder))) {
    const green = Object.values(load(`green/${file}`)).filter(({ exit }) => exit === 0);
    for (const { output } of green) assert.equal(failedSummary("npm test", output), undefined, file);
  }
});

test("Vitest's hints below its summary change nothing", () => {
  const hints = [
    "",
    "  Transform  transforming modules took 3.10s · 41% of tracked time",
    "             persist transforms across runs with fsModuleCache: true",
    "",
    "    Isolate  2 workers spawned · ~2.01s startup each (spawn + environment, per file)",
    "             at least ~2.01s faster with isolate: false",
  ];
  const hinted = edited(samples.vitest.base, /^ {3}Duration .*/m, `$&\n${hints.join("\n")}`);
  assert.notEqual(hinted.output, samples.vitest.base.output);
  assert.deepEqual(read(hinted), read(samples.vitest.base));
});

test("labels are known without the line that starts a package, but a program's own log is no package", () => {
  const labelled = edited(samples.vitest.base, /^/gm, "packages/a test: ");
  assert.equal(against(labelled, labelled).noWorse, true);
  const logging = edited(samples.jest.base, /^/, "app:db: connected\n".repeat(5));
  assert.equal(against(samples.jest.base, logging).noWorse, true);
});

test("a known failure that appears in another package is new", () => {
  const { base } = samples["pnpm-r"];
  assert.equal(against(base, edited(base, /^packages\/a /gm, "packages/d ")).fresh.length, 2);
});

test("a workspace runner that stops at a red package is doubt, unless every package had ended", () => {
  assert.match(read(samples.turbo["doubt-bail"]).unreadableReason, /--continue|no failure/);
  const stopped = samples["pnpm-r"]["doubt-bail"];
  assert.match(read(stopped).unreadableReason, /--no-bail/);
  const alone = edited(edited(stopped, "Scope: 3 of", "Scope: 1 of"), /^packages\/[ac] .*\n/gm, "");
  assert.equal(read(alone).unreadableReason, undefined);
});

test("a Mocha test that throws keeps its id when its lines move, and a baseline of 0.1.0 still knows it", () => {
  const thrown = (line) => ({
    output: `  0 passing (1ms)\n  1 failing\n\n  1) db\n       reads:\n     Error: no db\n      at run (a.js:${line}:1)\n\n`,
    exit: 1,
  });
  assert.equal(against(thrown(1), thrown(9)).noWorse, true);
  const released = toBaseline({ failures: [{ id: "db > reads: > Error: no db > at run (a.js:1:1)", text: "" }] });
  assert.equal(compare(released, read(thrown(1))).noWorse, true);
});

test("the tests that ran are counted in green output, and none found is zero", () => {
  // Each run's name ends in its count.
  for (const [name, { output }] of Object.entries(load("green/runs.txt"))) {
    assert.equal(testsRan(output), Number(name.split("-").at(-1)), name);
  }
  assert.equal(testsRan(samples.pytest.base.output), 4);
  assert.equal(testsRan("Built 12 files\n"), undefined);
  assert.equal(testsRan(samples.tsc.base.output), undefined);
});

test("a failure that the summary counts but that cannot be read is doubt", () => {
  const losses = [
    ["eslint", "base", /.*beta.*\n/],
    ["prettier", "base", /.*beta.*\n/],
    ["mypy", "base", /.*beta.*\n/],
    ["ruff", "same-concise", /.*beta.*\n/],
    ["oxlint", "same-github", /.*beta.*\n/],
    ["tsc", "same-pretty", "Found 3", "Found 4"],
    ["clippy", "base", "3 previous", "4 previous"],
    ["pytest", "base", /FAILED.*beta.*\n/],
    ["jest", "base", /.*● math › beta\n/],
    ["vitest", "base", / FAIL .*beta\n/],
    ["mocha", "base", "3 failing", "4 failing"],
    ["node20-tap", "base", "# fail 3", "# fail 4"],
    ["node24-spec", "base", "ℹ fail 3", "ℹ fail 5"],
    ["cargo-test", "base", "    beta\n"],
  ];
  for (const [tool, name, from, to = ""] of losses) {
    assert.match(read(edited(samples[tool][name], from, to)).unreadableReason ?? "", /counted \d where \d/, tool);
  }
});

test("running fewer tests passes only for a faster form of the gate", () => {
  const { base, "fewer-bail": fewer } = samples.mocha;
  assert.deepEqual(against(base, fewer), { noWorse: false, fresh: [], why: "it ran 1 where the baseline ran 4" });
  assert.equal(against(base, fewer, { partial: true }).noWorse, true);
  assert.equal(against(base, samples.mocha.swapped, { partial: true }).noWorse, false);
});

test("cargo test may not stop at an earlier binary than at baseline, and says what it skips", () => {
  const stopped = samples["cargo-test"].base;
  const complete = samples["cargo-test-all"].base;
  assert.equal(against(complete, stopped).why, "it ran 4 where the baseline ran 5");
  assert.match(read(stopped).caveat, /--no-fail-fast/);
  assert.equal(read(complete).caveat, undefined);
});

test("line numbers inside a name or a message are no part of a failure", () => {
  const docs = samples["cargo-test-all"];
  assert.equal(against(docs["more-doc"], docs["more-doc-moved"]).noWorse, true);
  assert.equal(against(samples.mypy.more, edited(samples.mypy.more, "on line 3", "on line 30")).noWorse, true);
});

test("pytest parameters that hold its separator stay apart", () => {
  assert.deepEqual(ids(against(samples.pytest.base, samples.pytest["more-kinds"]).fresh), [
    "ERROR test_b.py::test_db",
    "FAILED test_b.py::TestK::test_p[a - b]",
    "FAILED test_b.py::TestK::test_p[a - c]",
  ]);
});

test("every reporter of node --test gives the same ids", () => {
  for (const tool of ["node20-tap", "node20-spec", "node24-tap", "node24-spec"]) {
    assert.deepEqual(ids(read(samples[tool]["more-nested"]).failures), [
      ...["alpha", "beta", "gamma"].map((name) => `a.test.js > math > ${name}`),
      "b.test.js > outer > inner #1",
    ]);
  }
});

test("any linter that prints file, line and message is read, until it crashes", () => {
  const lint = (output) => ({ output, exit: 1 });
  const base = lint("a.js:1: no-var x\nb c.js:2:5: no-var y\n2 problems\n");
  assert.equal(against(base, lint("a.js:9: no-var x\n1 problem\n")).noWorse, true);
  assert.deepEqual(ids(against(base, lint("a.js:9: no-var z\n")).fresh), ["a.js no-var z"]);
  assert.ok(read(lint("a.js:1: no-var x\n    at lint (lint.js:3:1)\n")).unreadableReason);
});

test("a step that passed before the tool is accounted for, and one that complained is not", () => {
  const after = (line) => read(edited(samples.tsc.base, /^/, `${line}\n`)).unreadableReason;
  assert.equal(after("generated 12 files, 0 errors"), undefined);
  assert.match(after("Error: no schema"), /no schema/);
});

test("a signal that a wrapper reports is doubt", () => {
  assert.match(read(edited(samples.tsc["same-make"], "Error 2", "Error 137")).unreadableReason, /killed/);
});

test("an excerpt keeps a failure and its detail from the middle of a long log", () => {
  const chatter = Array.from({ length: 300 }, (_, n) => `step ${n}\n`).join("");
  const lines = failureExcerpt(`> demo@1.0.0 test\n${chatter}${samples["node24-spec"].base.output}${chatter}`);
  assert.equal(lines.length, 20);
  assert.ok(lines.some((line) => line.includes("✖ alpha")));
  assert.ok(lines.some((line) => line.includes("1 !== 2")));
  assert.equal(lines.at(-1), "step 299");
  assert.doesNotMatch(lines.join("\n"), /node:internal|demo@/);
});

test("an excerpt of unknown output is its last lines, clipped and without escapes", () => {
  assert.deepEqual(failureExcerpt(`one\ntwo\n\u001b[31m${"x".repeat(900)}\n`, 2), ["two", `${"x".repeat(199)}…`]);
});

test("an excerpt prefers a failed test and its values to errors that tests logged", () => {
  const lines = failureExcerpt(`${"Error: retrying\n".repeat(50)}${samples.jest.base.output}`).join("\n");
  assert.match(lines, /● math › alpha\n.*\n.*equal to:\n +2\n +Received:\n +1\n/);
  assert.doesNotMatch(lines, /retrying/);
});
