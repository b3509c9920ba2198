// A gate fails when its command fails, and a line that deals with a failure itself means what it says.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gateArgv } from "../../../scripts/lib/shell/gate_shell.ts";
import { readFailures } from "../../../scripts/lib/toolchains/failures/read.ts";
import { test } from "../../support/harness.ts";

function run(line) {
  const cwd = mkdtempSync(join(tmpdir(), "gate-shell-"));
  const [program, ...args] = gateArgv(line);
  const result = spawnSync(program, args, { cwd, encoding: "utf8", timeout: 30_000 });
  rmSync(cwd, { recursive: true });
  return result;
}

/** In each, the verdict must be that of CHECK. */
const FOLLOWS_CHECK = [
  "CHECK",
  "CHECK 2>&1 | tail -20",
  "CHECK | tee log",
  "CHECK |& tee log | tail -3",
  "CHECK | head -1",
  "CHECK | sed 1q",
  "CHECK | cat | sort | wc -l",
  "CHECK | grep -v noise",
  "CHECK | grep absent | tail",
  "CHECK 2>&1 | grep -E '^(1|2)$'",
  "CHECK | grep -c 1 2>/dev/null || exit 3",
  "CHECK | (grep 1)",
  "CHECK | awk '{ print $1 }'",
  "time CHECK | tail",
  "CHECK &> log",
  "CHECK &>/dev/null && echo fine",
  "CHECK\ntrue",
  "# first\nCHECK # why\n\ntrue # last\n",
  "CHECK \\\n  | tail\ntrue",
  "CHECK; echo done",
  'CHECK; echo "exit $?"',
  "CHECK && true\ntrue",
  "true && CHECK | tail && true",
  "CHECK | tail || exit 3",
  "CHECK\nexit 0",
  "CHECK\ntrue\nexec true",
  "(cd . && CHECK | tail)",
  "(CHECK; true) && true",
  "(CHECK; true) | tail",
  "{ CHECK; true; } > log",
  "{ CHECK; true; } 2>&1 | tee log",
  "if true; then CHECK; true; fi",
  "if false; then true; elif true; then CHECK | tail; else true; fi",
  "if false; then true; else CHECK; true; fi",
  "case a in a) CHECK; true ;; esac",
  "for n in 1 2; do [ $n = 2 ] || CHECK; done",
  "for n in 1 2; do [ $n = 1 ] && CHECK; done; true",
  "printf '1\\n2\\n' | while read n; do [ $n = 2 ] || CHECK; done",
  "[ -d . ] && CHECK\ntrue",
  "[[ -d . ]] && CHECK | tail",
  "check() { CHECK | tail; }; check",
  "CHECK & true & wait",
  "CHECK & a=$!; true & b=$!; wait $a $b",
  "true & wait; CHECK & wait; true & wait",
  "true & a=$!; wait $a; CHECK & wait",
  "CHECK\ntrue || exit $?",
  "CHECK\nif true; then true; test $? = 0; fi",
  'CHECK | tail; echo "exit ${PIPESTATUS[0]}"',
  "CHECK\nset +e\ntrue",
  "set +e\nfalse\nset -e\nCHECK | tail",
  "CHECK | (tee log | tail -5)",
  "set -eu\nsleep 20 & server=$!\nCHECK\nkill $server; wait",
  "sleep 20 & server=$!\nCHECK\nkill $server; wait",
  "CHECK; code=$?; true; exit $code",
  "set -e\nCHECK | tail\ntrue",
  "set -euo pipefail\nCHECK | tail",
  "cat <<END | tail\ntext; more | text\nEND\nCHECK\ncat <<END\nlast\nEND",
  "trap 'echo bye' EXIT; CHECK; true",
];

for (const line of FOLLOWS_CHECK) {
  test(`the verdict is the check's: ${JSON.stringify(line)}`, () => {
    const green = run(line.replace("CHECK", "sh -c 'seq 50000'"));
    assert.equal(green.status, 0, green.stderr);
    assert.notEqual(run(line.replace("CHECK", "sh -c 'seq 50000; exit 1'")).status, 0);
  });
}

const PASSES = [
  "sh -c 'echo usage; exit 2' | grep -q usage",
  "sh -c 'echo usage; exit 2' | tee log | grep usage >/dev/null",
  "! sh -c 'echo fine; exit 2' | grep -q secret",
  "sh -c 'echo 1; exit 2' | awk '{ exit $1 != 1 }'",
  "echo a > want; sh -c 'echo a; exit 2' | diff want -",
  "grep TODO /dev/null | { ! grep .; }",
  'test "$(grep TODO /dev/null | wc -l)" -eq 0',
  "seq 500000 | grep -q 1",
  "yes | head -1",
  "yes | sh -c 'read answer'",
  "while true; do echo y; done | head -1",
  "false || true\ntrue",
  "false | tail || true",
  "{ false; true; } || false",
  "false; test $? = 1",
  "false\nif [ $? -ne 1 ]; then exit 1; fi",
  "false\ncase $? in 1) echo fine ;; *) exit 1 ;; esac",
  "false | tail; test ${PIPESTATUS[0]} = 1",
  "if false; then false; fi\ntrue",
  "if false; true; then true; fi",
  "! false\ntrue",
  "set +e\nfalse\ntrue",
  "[ -f .env ] && . ./.env\ntrue",
  "grep -q TODO /dev/null && { echo found; exit 1; }\ntrue",
  "for try in 1 2; do test $try = 2 && break; done",
  "rm missing.txt; true",
  "true &",
  "(true&)",
  "",
  "# only a comment\n",
];

for (const line of PASSES) {
  test(`an honest line passes: ${JSON.stringify(line)}`, () => {
    const { status, stderr } = run(line);
    assert.equal(status, 0, stderr);
  });
}

const FAILS = [
  "no-such-linter . & true & wait",
  "sh -c 'exit 134' & true & wait",
  "echo other | grep -q usage",
  "! sh -c 'echo secret; exit 2' | grep -q secret",
  "! seq 500000 | grep -q 1",
  "echo other | grep usage",
  "! sh -c 'echo secret; exit 2' | grep secret",
  "if sh -c 'echo secret; exit 2' | grep secret; then exit 1; fi",
  "sh -c 'echo secret; exit 2' | grep secret && exit 1\ntrue",
  "sh -c 'echo secret; exit 1' | grep secret; test $? = 1",
  "! true\ntrue",
  "true; test $? = 1",
  "test -f missing && echo ok\ntrue",
  "test -d . && test -f missing\ntrue",
  "echo 'unclosed | tail",
];

for (const line of FAILS) {
  test(`a failed assertion fails: ${JSON.stringify(line)}`, () => assert.notEqual(run(line).status, 0));
}

test("the lines after a failure still run, and the exit code is that of the first failure", () => {
  const { status, stdout } = run("sh -c 'exit 3'\nsh -c 'exit 4'\necho cleaned");
  assert.equal(status, 3);
  assert.equal(stdout, "cleaned\n");
});

test("a command that fails in silence is not hidden behind another's known failures", () => {
  const doubtOf = (lines) => {
    const [program, ...args] = gateArgv(`exec 2>&1\nsh -c 'echo a.js:1:1: no-var; exit 1'\n${lines}`);
    const { stdout, status } = spawnSync(program, args, { encoding: "utf8" });
    return readFailures(stdout, "/project", status).unreadableReason;
  };
  assert.equal(doubtOf("true"), undefined);
  assert.equal(doubtOf("sh -c 'echo b.js:1:1: no-var; exit 1'"), undefined);
  assert.match(doubtOf("false"), /no failure could be read/);
  assert.match(doubtOf("false\ntrue"), /no failure could be read/);
});

test("the shell's messages give the gate's own line numbers", () => {
  assert.match(run("true\nno-such-program").stderr, /line 2: no-such-program/);
});

test("a line of plain words runs without bash", () => {
  assert.deepEqual(gateArgv("npm run lint && npm test"), ["sh", "-c", "npm run lint && npm test"]);
});
