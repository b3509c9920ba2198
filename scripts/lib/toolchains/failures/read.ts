// Turns the output of a failed gate into a list of failures, or says why it cannot.
import { clip, printable } from "../../system/rules/text.ts";
import { type CommandsReading, mergeAccounts, readCommands } from "./commands.ts";
import { hidesOthers } from "./cross_checks.ts";
import type { Failure, ToolReport } from "./reader.ts";
import { type PackageRun, unseenPackages, untangle } from "./workspace_runs.ts";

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
  const { reports, redCommands, doubt } = readOutput(lines);
  const failures = reports.flatMap((report) => report.failures);
  const hiding = failures.find(hidesOthers);
  const ranMake = lines.some((line) => /^g?make\b/.test(line));
  const explainedCodes = [1, ...reports.map((report) => report.exitCode), ranMake && 2];
  const unreadableReasons = [
    exitCode >= 126 && `it was killed or could not start (exit ${exitCode})`,
    reports.find((report) => report.unreadableReason)?.unreadableReason,
    hiding && `this error hides others: ${clip(hiding.text, 120)}`,
    failures.length === 0 && "no failure could be read from its output",
    unseenPackages(lines, redCommands),
    doubt,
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
  return readOutput(shortLines(printable(output))).reports;
}

function readOutput(lines: string[]): CommandsReading {
  const holdsResults = (own: string[]): boolean =>
    readCommands(own).reports.some(({ ran, failures }) => ran !== undefined || failures.length > 0);
  const { otherLines, packages, packagesAt } = untangle(lines, holdsResults);
  if (packages.length === 0) return readCommands(lines);
  const inPackages = mergeAccounts(packages.map(readPackage));
  const before = readCommands(otherLines.slice(0, packagesAt));
  const after = readCommands(otherLines.slice(packagesAt), { wrapsRed: inPackages.redCommands > 0 });
  return mergeAccounts([before, inPackages, after]);
}

/** Two packages may have tests of the same name, so the label becomes part of each failure. */
function readPackage({ label, lines, hasFailed }: PackageRun): CommandsReading {
  const { reports, redCommands, doubt } = readCommands(lines);
  const labelled = ({ id, text }: Failure): Failure => ({ id: `${label}: ${id}`, text: `${label}: ${text}` });
  const unread =
    hasFailed && redCommands === 0 ? `${label} failed, and no failure could be read from its output` : undefined;
  return {
    reports: reports.map((report) => ({ ...report, failures: report.failures.map(labelled) })),
    redCommands,
    doubt: unread ?? doubt,
  };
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
