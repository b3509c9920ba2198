// Turns the output of a failed gate into a list of failures, or says why it cannot.
import { FAILURE_NOTE } from "../../shell/gate_shell.ts";
import { clip, printable } from "../../system/rules/text.ts";
import { readCargoTest, readGoTest } from "./compiled_runners.ts";
import {
  hidesOthers,
  readBare,
  readEslint,
  readFramed,
  readLocated,
  readPrettier,
  readRust,
  readSummaries,
} from "./diagnostics.ts";
import { readJest, readMocha, readVitest } from "./js_runners.ts";
import { readNodeSpec, readNodeTap } from "./node_runner.ts";
import { readPytest } from "./pytest.ts";
import type { Failure, Reader, ToolReport } from "./reader.ts";
import {
  isNoise,
  type PackageRun,
  SCRIPT_START,
  stopsEarly,
  unseenPackages,
  untangle,
  WRAPPER_FAILED,
} from "./wrappers.ts";

export type { Failure };

export interface Reading {
  /** One entry for each occurrence. */
  failures: Failure[];
  /** Tests that were executed; packages for `go test` without -v. */
  ran?: number;
  /** How many of those passed. */
  passed?: number;
  /** Why the output cannot be fully accounted for. */
  unreadableReason?: string;
  /** What the tool leaves unchecked while it is red. Worth telling the user at baseline. */
  caveat?: string;
}

export function readFailures(output: string, root: string, exitCode: number): Reading {
  const lines = plainLines(output, root);
  const commands = readOutput(lines);
  const reports = commands.flatMap((command) => command.reports);
  const failures = reports.flatMap((report) => report.failures);
  const hiding = failures.find(hidesOthers);
  const ranMake = lines.some((line) => /^g?make\b/.test(line));
  const explainedCodes = [1, ...reports.map((report) => report.exitCode), ranMake && 2];
  const unreadableReasons = [
    // The shell's own codes, and 128 plus a signal's number. npm's 254 is neither.
    exitCode >= 126 && exitCode < 160 && `it was killed or could not start (exit ${exitCode})`,
    reports.find((report) => report.unreadableReason)?.unreadableReason,
    hiding && `this error hides others: ${clip(hiding.text, 120)}`,
    failures.length === 0 && "no failure could be read from its output",
    unseenPackages(lines, commands.filter(isRed).length),
    commands.find((command) => command.doubt)?.doubt,
    !explainedCodes.includes(exitCode) && `its failures do not explain exit ${exitCode}`,
  ];
  const counts = reports.flatMap((report) => report.ran ?? []);
  return {
    failures,
    ran: counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined,
    passed: reports.reduce((sum, { ran = 0, failures: own }) => sum + Math.max(0, ran - own.length), 0),
    unreadableReason: unreadableReasons.find((reason) => typeof reason === "string"),
    caveat: reports.find((report) => report.caveat)?.caveat,
  };
}

/** Each run of a tool in the output, green or red. */
export function toolReports(output: string): ToolReport[] {
  return readOutput(shortLines(printable(output))).flatMap(({ reports }) => reports);
}

function readOutput(lines: string[]): CommandReading[] {
  const { before, packages, after } = untangle(lines, holdsResults);
  const inPackages = packages.flatMap(readPackage);
  return [...readCommands(before), ...inPackages, ...readCommands(after, { wrapsRed: inPackages.some(isRed) })];
}

function holdsResults(lines: string[]): boolean {
  const reports = readCommands(lines).flatMap((command) => command.reports);
  return reports.some(({ ran, failures }) => ran !== undefined || failures.length > 0);
}

/** Two packages may have tests of the same name, so the label becomes part of each failure. */
function readPackage({ label, lines, hasFailed }: PackageRun): CommandReading[] {
  const commands = readCommands(lines);
  const labelled = ({ id, text }: Failure): Failure => ({ id: `${label}: ${id}`, text: `${label}: ${text}` });
  for (const report of commands.flatMap(({ reports }) => reports)) report.failures = report.failures.map(labelled);
  if (!hasFailed || commands.some(isRed)) return commands;
  return [{ reports: [], doubt: `${label} failed, and no failure could be read from its output` }, ...commands];
}

/** Without colour or the root, and short enough for any pattern. */
function plainLines(output: string, root: string): string[] {
  const forms = [`file://${encodeURI(root)}`, root, root.replaceAll("\\", "/")];
  const anyForm = forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
  const rootPath = new RegExp(`(?<![\\w.-])(?:${anyForm})(?:([/\\\\])|(?![\\w.-]))`, "g");
  return shortLines(printable(output).replace(rootPath, (_, slash) => (slash ? "" : ".")));
}

function shortLines(text: string): string[] {
  return text.split("\n").map((line) => line.slice(0, 4000).trimEnd());
}

// Below: reading command by command. Each reader accounts for some lines. What none accounts for may be another
// failure, and puts the reading in doubt.

// Runners go first, since tests may print anything.
const RUNNERS = [readVitest, readNodeTap, readPytest, readCargoTest, readGoTest, readJest, readNodeSpec, readMocha];
const LINTERS = [readEslint, readPrettier, readRust, readFramed, readLocated];

const COVERAGE = /^(?:Jest: |ERROR: |FAIL |[#ℹ] Error: )(?=.*[Cc]overage).*(?:not meet|not met|not reached|fail-under)/;
const KILLED = /(?:code|Error) (?:12[6-9]|1[3-9]\d|2\d\d)\b|\bsignal\b|\] (?:Killed|Segmentation|Abort|Terminated)/;
/** Never a test's log, nor a tool that passed. */
const CRASH =
  /^(?:Node\.js v\d|(?:\/bin\/)?(?:ba)?sh: |Segmentation fault|Killed$|Oops! |FAIL |vet: |Found \d+ errors?)/;
const ALARM = /(?<!\b0 |-)\b(?:\w*errors?|fail(?:ed|ures?|ing)?|fatal|panic|exception|traceback)\b|^\[warn\]|[✖✗×]/i;

/** The output of one command: a script that a wrapper opened, or one package of a workspace. */
interface CommandOutput {
  body: string[];
  /** The wrapper's lines that say it failed. */
  closing: string[];
}

interface CommandReading {
  reports: ToolReport[];
  doubt?: string;
}

function isRed({ reports }: CommandReading): boolean {
  return reports.some(({ failures }) => failures.length > 0);
}

/** With `wrapsRed`, the lines follow a workspace runner's red packages, and the first failed command is that runner. */
function readCommands(lines: string[], { wrapsRed = false } = {}): CommandReading[] {
  let isAfterRed = wrapsRed;
  return splitCommands(lines).map(({ body, closing }, at) => {
    const { reports, left } = applyReaders(body);
    const isRunner = (wrapsRed && at === 0) || body.some((line) => /^Summary: \d+ fails?, /.test(line));
    const isExplained = closing.length === 0 || isRed({ reports }) || isRunner;
    const doubts = [
      body.some((line) => COVERAGE.test(line)) && "coverage is below its threshold",
      unaccounted(left, reports, { isAfterRed }),
      !isExplained && "a command failed, and no failure could be read from its output",
      closing.some((line) => KILLED.test(line)) && "a command was killed or could not start",
    ];
    isAfterRed ||= isRed({ reports });
    return { reports, doubt: doubts.find((doubt) => typeof doubt === "string") };
  });
}

/** Cuts where a wrapper opens a script or reports its failure, so that one tool cannot account for another's lines. */
function splitCommands(lines: string[]): CommandOutput[] {
  let open: CommandOutput = { body: [], closing: [] };
  const commands = [open];
  for (const line of lines) {
    const isClosing = WRAPPER_FAILED.test(line) || line.startsWith(FAILURE_NOTE);
    const hasEnded =
      open.closing.at(-1)?.startsWith(FAILURE_NOTE) || (open.closing.length > 0 && !isClosing && !isNoise(line));
    if (SCRIPT_START.test(line) || hasEnded) {
      open = { body: [], closing: [] };
      commands.push(open);
    }
    (isClosing ? open.closing : open.body).push(line);
  }
  return commands;
}

/** `left` is the body, with the lines that a reader accounted for made blank. */
function applyReaders(body: string[]): { reports: ToolReport[]; left: string[] } {
  const left = [...body];
  const apply = (reader: Reader): ToolReport[] => {
    const reports = reader(left);
    for (const span of reports.flatMap(({ spans }) => spans)) left.fill("", ...span);
    return reports;
  };
  const ofRunners = RUNNERS.flatMap(apply);
  const ofLinters = (ofRunners.length > 0 ? LINTERS : [...LINTERS, readBare]).flatMap(apply);
  const diagnostics = ofLinters.flatMap((report) => report.failures);
  const ofSummaries = apply((lines) => readSummaries(lines, diagnostics));
  return { reports: [...ofRunners, ...ofLinters, ...ofSummaries], left };
}

function unaccounted(
  left: string[],
  reports: ToolReport[],
  { isAfterRed }: { isAfterRed: boolean },
): string | undefined {
  const reportAt = new Map(reports.flatMap((report) => report.spans.map(([from]) => [from, report] as const)));
  const redStarts = reports.filter(({ failures }) => failures.length > 0).map(({ spans }) => spans[0]?.[0] ?? 0);
  const firstRed = isAfterRed ? -1 : redStarts.reduce((first, start) => Math.min(first, start), Infinity);
  let stray: string | undefined;
  let mayBeTestLog = false;
  // From the end, since whether a line may be a test's log depends on the tool that follows it.
  for (const [at, line] of [...left.entries()].reverse()) {
    if (reportAt.has(at)) mayBeTestLog = reportAt.get(at)?.openStart ?? false;
    if (stopsEarly(line)) return "it stops at its first failure";
    if (isNoise(line)) continue;
    // Before the first failure, unknown lines are mostly a step that passed. After it, nothing says that they are.
    if (CRASH.test(line) || (!mayBeTestLog && (at > firstRed || ALARM.test(line)))) stray = line;
  }
  return stray && `this output is not accounted for: ${clip(stray.trim(), 120)}`;
}
