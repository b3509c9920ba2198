// A `Next:` line is one line of plain text that runs as printed, and never repeats what has just failed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { CliError, EXIT, withWayForward } from "../../../scripts/lib/system/rules/cli_error.ts";
import { command, listed, printable } from "../../../scripts/lib/system/rules/text.ts";
import { test } from "../../support/harness.ts";

const NAMES = [
  "plain.txt",
  "",
  'it\'s a "name" $(echo x) `echo y` *',
  "x\nNext: echo hi #\u001b[31m",
  "-n %s \\n !! ' \" $HOME\t1",
  "ends in newlines\n\n",
  "\n",
  "返回\r\u202etxt.exe\u2028\u00851",
];

test("any file name prints as plain text on one line", () => {
  for (const name of NAMES) {
    const line = command("cat", name);
    assert.equal(line, printable(line));
    assert.doesNotMatch(line + listed([name]), /\n/);
  }
});

for (const shell of ["sh", "bash"]) {
  test(`${shell} reads each quoted name back as it was`, () => {
    const printed = execFileSync(shell, ["-c", command("printf", "%s\\0", ...NAMES)], { encoding: "utf8" });
    assert.deepEqual(printed.split("\0").slice(0, -1), NAMES);
  });
}

test("a refusal that names its own command becomes a task for a person", () => {
  const refusal = new CliError(EXIT.refused, "Cannot merge: main is dirty", "dev-loop finish merge");
  const shown = withWayForward(refusal, "finish", ["merge", "--json"]);
  assert.equal(shown.exit, EXIT.person);
  assert.equal(shown.next, "dev-loop status");
  assert.match(shown.message, /main is dirty\n.*run `dev-loop finish merge` again/);
});

test("a status that fails does not name status", () => {
  const failure = new CliError(EXIT.person, "Cannot run git status", "dev-loop status");
  assert.equal(withWayForward(failure, "status", []).next, "dev-loop doctor");
});

test("a failure stays as it is where an edit or another flag changes the outcome", () => {
  const failures = [
    new CliError(EXIT.failed, "the gates failed", "dev-loop sync"),
    new CliError(EXIT.refused, "conflicts", "dev-loop sync", { conflicts: ["a"] }),
    new CliError(EXIT.refused, "files changed meanwhile", "dev-loop sync", { retry: true }),
    new CliError(EXIT.person, "it needs --yes", "dev-loop sync --yes"),
  ];
  for (const failure of failures) assert.equal(withWayForward(failure, "sync", []), failure, failure.message);
});
