// Reads Vitest, Jest and Mocha.
import {
  type Failure,
  miscount,
  skipPast,
  splitAtMatches,
  seek,
  stackPlace,
  tally,
  testFailure,
  type ToolReport,
} from "./reader.ts";

const ALL = "failed|passed|skipped|todo|pending|expected fail";

/** A test is listed once for each of its errors, but two tests may also share a name. The summary tells which. */
function perTest(listed: Failure[], failed: number): Failure[] {
  return listed.length === failed ? listed : [...new Map(listed.map((failure) => [failure.id, failure])).values()];
}

function unfinished(summary: string): boolean {
  return tally(summary, ALL) < Number(/\b(\d+)(?:\)| total)$/.exec(summary)?.[1]);
}

const VITEST_SUMMARY = /^ *(?:Test Files|Tests|Snapshots|Errors|Type Errors|Start at|Duration) {2}|^::error /;
/** Below its summary Vitest 5 gives hints on speed, each with a title or indented to the summary's values. */
const VITEST_CLOSING = new RegExp(
  `${VITEST_SUMMARY.source}|^ *(?:Leaks|Environment|Import|Transform|Isolate) {2}|^ {13}\\S`,
);

export function readVitest(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^ Test Files {2}/).map(({ from, at, limit }) => {
    const opening = seek(lines, /^ RUN {2}v\d/, from, at);
    const start = opening < at ? opening : from;
    // The failures go to stderr and the summary to stdout, so under a workspace runner the summary may come first.
    const rest = lines.slice(at, seek(lines, /^ RUN {2}v\d/, at, limit));
    const reportEnd = at + rest.findLastIndex((line) => /^⎯+\[\d+\/\d+\]⎯$/.test(line)) + 1;
    const end = skipPast(lines, VITEST_CLOSING, reportEnd, limit);
    const summary = lines.slice(at, end).find((line) => /^ +Tests {2}/.test(line)) ?? "";
    const report = lines
      .slice(seek(lines, /^⎯+ (?:Failed|Unhandled) /, start, reportEnd), reportEnd)
      .filter((line) => !VITEST_SUMMARY.test(line));
    const listed = splitAtMatches(report, /^ FAIL {2}/).map(({ at: head, limit: next }) => {
      const body = report.slice(head + 1, next);
      return testFailure(report[head]?.slice(7) ?? "", body.slice(0, seek(body, /^ ❯|^⎯/, 0, 9)), stackPlace(body));
    });
    const failed = tally(summary, "failed");
    const failures = perTest(listed, failed);
    let unreadableReason = miscount("Vitest", failed, failures.length);
    if (unfinished(summary) || unfinished(lines[at] ?? "")) unreadableReason = "Vitest stopped before its last test";
    if (report.some((line) => /^⎯+ Unhandled /.test(line))) {
      unreadableReason = "Vitest caught an error outside any test";
    }
    if (report.some((line) => /^⎯+ Failed Suites/.test(line))) unreadableReason = "a test suite failed to run";
    return { spans: [[start, end]], failures, ran: tally(summary, "failed|passed"), unreadableReason };
  });
}

const JEST_CLOSING = /^(?:Tests:|Snapshots:|Time:|Seed:|Ran all test suites|Force exiting Jest|Test results written)/;

export function readJest(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^Test Suites: /).map(({ from, at, limit }) => {
    const start = seek(lines, /^ ?(?:PASS|FAIL) /, from, at);
    // After 20 suites Jest prints every failure a second time.
    const report = lines.slice(start, seek(lines, /^Summary of all failing tests$/, start, at));
    const listed: Failure[] = [];
    let file = "";
    for (const { at: head, limit: next } of splitAtMatches(report, /^ ?(?:PASS|FAIL) |^ {2}● /)) {
      const line = report[head] ?? "";
      const body = report.slice(head + 1, next);
      if (!line.startsWith("  ●")) file = line.replace(/^ ?\w+ +(?:\.\/)?| \(\d[^()]*\)$/g, "");
      else if (line !== "  ● Console") listed.push(testFailure(`${file} › ${line.slice(4)}`, body, stackPlace(body)));
    }
    const summary = lines[at + 1] ?? "";
    const failed = tally(summary, "failed");
    const failures = perTest(listed, failed);
    let unreadableReason = miscount("Jest", failed, failures.length);
    if (unfinished(lines[at] ?? "")) unreadableReason = "Jest stopped before its last test";
    if (report.includes("  ● Test suite failed to run")) unreadableReason = "a test suite failed to run";
    const end = skipPast(lines, JEST_CLOSING, at + 1, limit);
    return { spans: [[start, end]], failures, ran: tally(summary, "failed|passed"), unreadableReason, openStart: true };
  });
}

export function readMocha(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^ {2}\d+ passing \(\d+\w+\)$/).map(({ at, limit }) => {
    let end = skipPast(lines, /^ {2}\d+ (?:pending|failing)$/, at + 1, limit);
    const summary = lines.slice(at, end).join();
    const failed = tally(summary, "failing");
    const failures: Failure[] = [];
    while (failures.length < failed) {
      const head = seek(lines, new RegExp(`^ {2}${failures.length + 1}\\) `), end, limit);
      if (head === limit) break;
      const titleEnd = seek(lines, /^(?! {7})/, head + 1, limit);
      const titleUpTo = (last: number): string =>
        lines
          .slice(head, last)
          .map((line) => line.trim())
          .join(" > ")
          .replace(/^\d+\) |:$/g, "");
      // A message may have lines that are not indented, so an entry runs to the end of its stack.
      const next = seek(lines, new RegExp(`^ {2}${failures.length + 2}\\) `), titleEnd, limit);
      const stack = seek(lines, /^ {6}at /, titleEnd, next);
      end = skipPast(lines, /^ {3}|^ {2}Caused by/, stack < next ? stack : titleEnd, next);
      const body = lines.slice(titleEnd, end);
      const formerId = titleUpTo(seek(lines, /^$/, head, limit));
      failures.push({ ...testFailure(titleUpTo(titleEnd), body, stackPlace(body)), formerId });
    }
    const aborted = failures.some(({ id }) => /"(?:before|after) (?:all|each)" hook|Uncaught error outside/.test(id));
    const unreadableReason = aborted
      ? "an error outside a test skipped others"
      : miscount("Mocha", failed, failures.length);
    const ran = tally(summary, "passing|failing");
    return { spans: [[at, end]], failures, ran, unreadableReason, openStart: true, exitCode: failed };
  });
}
