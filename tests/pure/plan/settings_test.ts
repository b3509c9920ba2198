// Settings from YAML: which source wins, what is refused, what travels in the plan file, and what binds evidence.
import assert from "node:assert/strict";
import { fingerprintedSettings, settingsFrom } from "../../../scripts/lib/ledger/rules/settings.ts";
import { ledgerSettingWarnings } from "../../../scripts/lib/ledger/rules/settings_keys.ts";
import { weakerThanProject } from "../../../scripts/lib/ledger/rules/settings_weaker.ts";
import { amend } from "../../../scripts/lib/plan/rules/amend.ts";
import { refreshedPlanText } from "../../../scripts/lib/plan/rules/changes.ts";
import { parseNewPlan, parsePlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { parseProjectSettings, withProjectSettings } from "../../../scripts/lib/plan/rules/settings_files.ts";
import { test } from "../../support/harness.ts";
import { assertRefused, CLEAN, ledgerFor } from "./samples.ts";

const planWith = (yaml) => `---\n${yaml}\n---\n${CLEAN}`;

const FILE = `gates:
  test: { run: npm test, report: reports/junit.xml }
  lint: npm run lint
setup: npm ci
worktreeDir: ../worktrees
probes: stop
review:
  blockOn: ask
run: { maxUsd: 20, allowedTools: ["Bash(npm install *)"] }
`;
const PROJECT = parseProjectSettings(FILE);

test("a later source wins gate by gate and key by key", () => {
  const plan = { gates: { test: "npm t" }, review: { maxRounds: 5 }, run: { stepUsd: 2 }, setup: "make" };
  const settings = settingsFrom({ review: true }, PROJECT, plan, { setup: "", gateTimeout: undefined });
  assert.deepEqual(settings.gateCommands, { test: "npm t", lint: "npm run lint" });
  assert.deepEqual(settings.gateOptions, { test: { report: "reports/junit.xml" } });
  assert.deepEqual(settings.review, { enabled: true, maxRounds: 5, blockOn: "ask", autoFix: true, perspectives: [] });
  assert.deepEqual(settings.run, { ...PROJECT.run, stepUsd: 2 });
  assert.equal(settings.setup, "");
  assert.equal(settings.gateTimeout, 1800);
});

test("the project's file gives the same settings however it was saved", () => {
  const variants = [
    `\uFEFF${FILE.replaceAll("\n", "\r\n")}`,
    FILE.replaceAll("\n", "\r"),
    `# Ours\n---\n${FILE.replaceAll("\n", "  # why\n\n")}...\n`,
    `---\n${FILE}---\n`,
    FILE.replaceAll("\n  ", "\n    ").trimEnd(),
    FILE.replace("gates", "Gates").replace("npm ci", '"npm ci"'),
    `${FILE}signoff:\n`,
  ];
  for (const variant of variants) assert.deepEqual(parseProjectSettings(variant), PROJECT, variant);
  for (const empty of ["", "# nothing yet\n", "---\n"]) assert.deepEqual(parseProjectSettings(empty), {});
});

test("a mistake in the project's file is refused with its line and what was expected", () => {
  const mistakes = [
    ["setup: a\ngate:\n  test: b", /line 2: "gate" is not a setting; did you mean "gates"/],
    ["owner: me", /line 1: "owner" is not a setting/],
    ["progress: 1", /"progress" is not a setting/],
    ["maxUsd: 3", /did you mean "run.maxUsd"/],
    ["run:\n  maxUsd: 3\n  step_usd: 1", /line 3: "run.step_usd" .* "stepUsd"/],
    ["run:\n  notify: say done", /line 2: .*it is personal/],
    ["review:\n  block_on: ask", /line 2: .*"blockOn"/],
    ["gates:\n  a:\n    run: x\n    timout: 3", /line 4: .*"timeout"/],
    ["gates:\n  a: x\n  b: ! grep -q y z", /line 3: YAML drops the "!"/],
    ["gates:\n  a: grep -q 'y #1' z", /line 2: YAML drops the " #"/],
    ["commitSubject: fix #12 {title}", /line 1: YAML drops the " #"/],
    ["gates:\n  a:\n    sh lint.sh\n    sh test.sh", /line 3: YAML joins .*"sh lint.sh sh test.sh"/],
    ["gates:\r\n  a:\r\n    run: x\r\n    quick: y\r\n      z", /line 4: YAML joins/],
    ["setup: npm ci\n  npm run build", /line 1: YAML joins/],
    ["gates:\n  a: *.sh", /this is not YAML .*\.sh.*needs quotes/],
    ["gates:\n  a: x\n  a: y", /line 3: .*keys must be unique/],
    ["gates:\n\ta: x", /line 2: .*Tabs are not allowed/],
    ["gates:\n  a:\u00a0x", /line 2: .*no-break space/],
    ["gates:\n  a: “npm test”", /line 2: .*curly quotes/],
    ["gates:\n  a: [ -f x ]", /line 2: gates.a: expected a command.*quote/],
    ["gates:\n  a: { run: x, report: ../r.xml }", /line 2: .*inside the repository/],
    ["\nsignoff: yes", /line 2: signoff: expected true or false/],
    ["probes: loud", /expected one of "warn"\|"stop"\|"off"/],
    ["gates:\n  a: npm\u00a0test", /line 2: .*no-break space/],
    ["```yaml\nsetup: a\n```", /code fence/],
    ["- npm test", /expected settings/],
  ];
  for (const [text, pattern] of mistakes) assert.throws(() => parseProjectSettings(text), pattern, text.slice(0, 80));
});

test("a command may have several lines where YAML keeps them, or is told to join them", () => {
  const text = "gates:\n  a: |\n    x\n    y\n  b: >-\n    x\n    y\n  c:\n    x\n";
  assert.deepEqual(parseProjectSettings(text).gates, { a: "x\ny\n", b: "x y", c: "x" });
  assert.equal(parseProjectSettings(withProjectSettings(text, { gates: { c: "x\ny" } })).gates.c, "x\ny");
});

test("a folded command is refused in a new plan, and a stored plan that has one still opens", () => {
  const source = planWith("gates:\n  a: x\n    y");
  assertRefused(source, /line 3: YAML joins/);
  assert.deepEqual(parsePlan(source).frontMatter.gates, { a: "x y" });
});

test("saving into the project's file keeps its comments, its other gates and a gate's options", () => {
  const saved = withProjectSettings(`# Ours\n${FILE.replace("npm ci", "npm ci # offline")}`, {
    gates: { test: "! npm t" },
    setup: "pnpm i",
  });
  assert.match(saved, /^# Ours\n[^]*setup: pnpm i # offline/);
  assert.deepEqual(parseProjectSettings(saved).gates, {
    test: { run: "! npm t", report: "reports/junit.xml" },
    lint: "npm run lint",
  });
  assert.match(withProjectSettings("---\n# Ours\n", { setup: "a" }), /# Ours/);
});

test("in the front matter, `true` is a command and the keys' letter case is free", () => {
  assert.deepEqual(parseNewPlan(planWith("Gates:\n  test: true\nsetup:")).frontMatter, { gates: { test: "true" } });
});

test("a front matter is found whatever its first line is", () => {
  for (const yaml of ['{"gates":{"test":"x"}}', "題名: a\ngates:\n  test: x", "# Why\n  gates: { test: x }"]) {
    assert.deepEqual(parseNewPlan(planWith(yaml)).frontMatter.gates, { test: "x" }, yaml);
  }
});

test("in the front matter a slip is named, and the user's own keys are kept", () => {
  for (const key of ["gate", "gaets", "gate_timeout", "commit-subject", "reveiw", "sign_off", "gateCommands"]) {
    assertRefused(planWith(`owner: me\n${key}: x`), new RegExp(`line 3: "${key}" is not a setting; did you mean`));
  }
  const own = "date: 1\ndates: 2\nreviewer: a\npreview: b\nstatus: c\nsteps: 3\nproblem: d\ntags: [e]\n";
  const source = planWith(own.trim());
  assert.ok(refreshedPlanText(source, ledgerFor(parseNewPlan(source))).includes(own.replace("[e]", "[ e ]")));
});

test("a stored plan may use a key of a later release for its own ends", () => {
  const source = planWith("run: by hand\nsignoff: Alice\nreview:\n  block_on: ask");
  assert.match(refreshedPlanText(source, ledgerFor(parsePlan(source))), /run: by hand\nsignoff: Alice/);
});

test("an unknown key under the ledger's review stays there, and out of the plan file", () => {
  const plan = parseNewPlan(CLEAN);
  const ledger = ledgerFor(plan);
  ledger.review.mine = 1;
  const revised = parseNewPlan(refreshedPlanText(CLEAN, ledger).replace("maxRounds: 3", "maxRounds: 4"));
  assert.deepEqual(amend(ledger, revised, plan, undefined), ["Changed review.maxRounds: 3 → 4"]);
  assert.equal(ledger.review.mine, 1);
});

test("a default adds nothing to the plan file, and the worktree folder never travels", () => {
  const plan = parseNewPlan(CLEAN);
  const keysWith = (settings) =>
    Object.keys(parsePlan(refreshedPlanText(CLEAN, ledgerFor(plan, settings))).frontMatter);
  assert.deepEqual(keysWith(undefined), ["gates", "gateTimeout", "review", "progress"]);
  assert.deepEqual(keysWith(settingsFrom(PROJECT)), [
    "gates",
    "gateTimeout",
    "setup",
    "probes",
    "run",
    "review",
    "progress",
  ]);
});

test("a blocked step's tasks and a person's answers travel until the step is done", () => {
  const ledger = ledgerFor(parseNewPlan(CLEAN));
  const answers = [{ question: "Which?", answer: "! this: one #1" }];
  Object.assign(ledger.steps[0], { status: "done", answers });
  Object.assign(ledger.steps[1], {
    status: "blocked",
    blocked: { by: "request", tasks: ["Ask\n---\nlegal"] },
    answers,
  });
  const { progress } = parseNewPlan(refreshedPlanText(CLEAN, ledger)).frontMatter;
  assert.deepEqual(progress, { slug: "p", base: "main", blocked: { 2: ["Ask\n---\nlegal"] }, answers: { 2: answers } });
});

test("amend keeps what a draft leaves out, and resets what is deleted from the plan file", () => {
  const settings = settingsFrom(PROJECT);
  const stored = refreshedPlanText(CLEAN, ledgerFor(parseNewPlan(CLEAN), settings));
  const changesBy = (text) => amend(ledgerFor(parsePlan(stored), settings), parseNewPlan(text), parsePlan(stored), "");
  assert.deepEqual(changesBy(CLEAN), []);
  assert.deepEqual(changesBy(stored.replace("probes: stop\n", "").replace(/ {2}lint.*\n/, "")), [
    'Dropped gate lint (was "npm run lint")',
    'Changed probes: "stop" → "warn"',
  ]);
});

test("only what decides a gate's verdict joins the fingerprint, and defaults leave it as version 0.1.0 made it", () => {
  const partWith = (more) => fingerprintedSettings(settingsFrom({ gates: { test: "a" } }, more));
  assert.deepEqual(partWith({ setup: "b", signoff: true, gateTimeout: 5, probes: "warn" }), [["test", "a"]]);
  assert.notDeepEqual(partWith({ probes: "stop" }), partWith({}));
  assert.notDeepEqual(partWith({ gates: { test: { run: "a", report: "r.xml" } } }), partWith({}));
});

test("each way of being weaker than the project is named, and being stricter is not", () => {
  const weakerBy = (plan) => weakerThanProject(settingsFrom({ review: true }, PROJECT, plan), PROJECT).join("; ");
  assert.equal(weakerBy({ gates: { more: "x" }, review: { blockOn: "nits" }, signoff: true }), "");
  assert.equal(weakerBy({ gates: { lint: "true" } }), 'the gate lint runs "true", not "npm run lint"');
  assert.match(
    weakerBy({ gates: { lint: { run: "npm run lint", quick: "true", retries: 2 } } }),
    /only "true".*retries: 2/,
  );
  assert.equal(weakerBy({ review: false }), "the review is off");
  assert.match(
    weakerBy({ review: { blockOn: "must", perspectives: ["security"] } }),
    /blocks on "must".*only at security/,
  );
  assert.equal(weakerBy({ probes: "warn" }), "probes is warn, not stop");
  assert.match(weakerThanProject(settingsFrom({}), PROJECT).join(), /the gate test \(npm test\) is left out/);
});

test("a misspelt setting in the ledger is named, and another key is not", () => {
  const ledger = ledgerFor(parseNewPlan(CLEAN));
  Object.assign(ledger, { gateTimout: 5, notes: "mine", original: {} });
  ledger.review.block_on = "ask";
  assert.deepEqual(ledgerSettingWarnings(ledger), [
    'Warning: "gateTimout" in the ledger has no effect; did you mean "gateTimeout"?',
    'Warning: "review.block_on" in the ledger has no effect; did you mean "blockOn"?',
  ]);
});
