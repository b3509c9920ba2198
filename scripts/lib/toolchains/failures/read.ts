// Turns the output of a failed gate into a list of failures, or says why it cannot.
// Each reader accounts for some lines. What none accounts for may be another failure, and puts the reading in doubt.
import { clip, printable } from "../../system/rules/text.ts";
import { readCargoTest, readGoTest } from "./compiled_runners.ts";
import { hidesOthers, readSummaries } from "./cross_checks.ts";
import { readJest, readMocha, readVitest } from "./js_runners.ts";
import { readBare, readEslint, readLocated, readPrettier } from "./line_diagnostics.ts";
import { readFramed, readRust } from "./multiline_diagnostics.ts";
import { readNodeSpec, readNodeTap } from "./node_runner.ts";
import { readPytest } from "./pytest.ts";
import type { Failure, Reader, ToolReport } from "./reader.ts";
import { isNoise, SCRIPT_START, stopsEarly, WRAPPER_FAILED } from "./wrappers.ts";

export type { Failure };

export interface Reading {
  /** One entry for each occurrence. */
  failures: Failure[];
  /** Tests that were executed; packages for `go test` without -v. */
  ran?: number;
  /** Why the output cannot be fully accounted for. */
  unreadableReason?: string;
  /** What the tool leaves unchecked while it is red. Worth telling the user at baseline. */
  caveat?: string;
}

// Runners go first, since tests may print anything.
const RUNNERS = [readVitest, readNodeTap, readPytest, readCargoTest, readGoTest, readJest, readNodeSpec, readMocha];
const LINTERS = [readEslint, readPrettier, readRust, readFramed, readLocated];

const COVERAGE = /^(?:Jest: |ERROR: |FAIL |[#ℹ] Error: )(?=.*[Cc]overage).*(?:not meet|not met|not reached|fail-under)/;
const KILLED = /(?:code|Error) (?:12[6-9]|1[3-9]\d|2\d\d)\b|\bsignal\b|\] (?:Killed|Segmentation|Abort|Terminated)/;
/** Never a test's log, nor a tool that passed. */
const CRASH =
  /^(?:Node\.js v\d|(?:\/bin\/)?(?:ba)?sh: |Segmentation fault|Killed$|Oops! |FAIL |vet: |Found \d+ errors?)/;
const ALARM = /(?<!\b0 |-)\b(?:\w*errors?|fail(?:ed|ures?|ing)?|fatal|panic|exception|traceback)\b|^\[warn\]|[✖✗×]/i;

export function readFailures(output: string, root: string, exitCode: number): Reading {
  const lines = plainLines(output, root);
  const runs: ToolReport[] = [];
  let red = false;
  let unreadableReason: string | undefined;
  for (const { body, closing } of scripts(lines)) {
    const script = readScript(body, red);
    const failed = script.runs.some(({ failures }) => failures.length > 0);
    for (const run of script.runs) runs.push(run);
    red ||= failed;
    unreadableReason ??= script.unreadableReason;
    if (closing.length > 0 && !failed) {
      unreadableReason ??= "a command failed, and no failure could be read from its output";
    }
    if (closing.some((line) => KILLED.test(line))) unreadableReason ??= "a command was killed or could not start";
  }
  const failures = runs.flatMap((run) => run.failures);
  const hiding = failures.find(hidesOthers);
  const expected = [1, ...runs.map((run) => run.exitCode), lines.some((line) => /^g?make\b/.test(line)) && 2];
  const unreadableReasons = [
    exitCode >= 126 && `it was killed or could not start (exit ${exitCode})`,
    runs.find((run) => run.unreadableReason)?.unreadableReason,
    hiding && `this error hides others: ${clip(hiding.text, 120)}`,
    lines.some((line) => COVERAGE.test(line)) && "coverage is below its threshold",
    failures.length === 0 && "no failure could be read from its output",
    unreadableReason,
    !expected.includes(exitCode) && `its failures do not explain exit ${exitCode}`,
  ];
  const counts = runs.flatMap((run) => run.ran ?? []);
  return {
    failures,
    ran: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined,
    unreadableReason: unreadableReasons.find((reason) => typeof reason === "string"),
    caveat: runs.find((run) => run.caveat)?.caveat,
  };
}

/** Each run of a test runner in the output, green or red. */
export function runnerReports(output: string): ToolReport[] {
  return scripts(
    printable(output)
      .split("\n")
      .map((line) => line.slice(0, 4000).trimEnd()),
  ).flatMap(({ body }) => readScript(body, false).runs);
}

/** Without colour or the root, and short enough for any pattern. */
function plainLines(output: string, root: string): string[] {
  const forms = [`file://${encodeURI(root)}`, root, root.replaceAll("\\", "/")];
  const anyForm = forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  return printable(output)
    .replace(new RegExp(`(?<![\\w.-])(?:${anyForm})(?:([/\\\\])|(?![\\w.-]))`, "g"), (_, slash) => (slash ? "" : "."))
    .split("\n")
    .map((line) => line.slice(0, 4000).trimEnd());
}

/** Cuts where a wrapper opens a script or reports its failure, so that one tool cannot account for another's lines. */
function scripts(lines: string[]): { body: string[]; closing: string[] }[] {
  let script = { body: [] as string[], closing: [] as string[] };
  const all = [script];
  for (const line of lines) {
    const failed = WRAPPER_FAILED.test(line);
    if (SCRIPT_START.test(line) || (script.closing.length > 0 && !failed && !isNoise(line))) {
      script = { body: [], closing: [] };
      all.push(script);
    }
    (failed ? script.closing : script.body).push(line);
  }
  return all;
}

function readScript(body: string[], redBefore: boolean): { runs: ToolReport[]; unreadableReason?: string } {
  const left = [...body];
  const runs: ToolReport[] = [];
  const apply = (reader: Reader): void => {
    for (const run of reader(left)) {
      runs.push(run);
      for (const span of run.spans) left.fill("", ...span);
    }
  };
  RUNNERS.forEach(apply);
  const tested = runs.length;
  LINTERS.forEach(apply);
  if (tested === 0) apply(readBare);
  const diagnostics = runs.slice(tested).flatMap((run) => run.failures);
  apply((lines) => readSummaries(lines, diagnostics));
  return { runs, unreadableReason: unaccounted(left, runs, redBefore) };
}

function unaccounted(left: string[], runs: ToolReport[], redBefore: boolean): string | undefined {
  const starts = new Map(runs.flatMap((run) => run.spans.map(([from]) => [from, run] as const)));
  const firstRed = runs.reduce(
    (first, { failures, spans }) => (failures.length > 0 ? Math.min(first, spans[0]?.[0] ?? 0) : first),
    redBefore ? 0 : Infinity,
  );
  let stray: string | undefined;
  let logs = false;
  for (let at = left.length - 1; at >= 0; at--) {
    const line = left[at] ?? "";
    if (starts.has(at)) logs = starts.get(at)?.openStart ?? false;
    if (stopsEarly(line)) return "it stops at its first failure";
    if (isNoise(line)) continue;
    // Before the first failure, unknown lines are mostly a step that passed. After it, nothing says that they are.
    if (CRASH.test(line) || (!logs && (at > firstRed || ALARM.test(line)))) stray = line;
  }
  return stray && `this output is not accounted for: ${clip(stray.trim(), 120)}`;
}
