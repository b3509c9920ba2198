// Reads `node --test`. Its TAP and spec reporters give the same ids.
import { type Failure, miscount, skipPast, splitAtMatches, seek, testFailure, type ToolReport } from "./reader.ts";

const FILE_CRASHED = "a test file crashed";

function count(summary: string[], name: string): number {
  return Number(summary.findLast((line) => line.startsWith(`${name} `, 2))?.split(" ")[2]);
}

function nodeFailure(place: string, titles: string[], detail: string[]): Failure {
  return testFailure([place.replace(/:\d+:\d+$/, ""), ...titles].filter(Boolean).join(" > "), detail, place);
}

function totals(output: string[]): { ran: number; failed: number; unreadableReason?: string } {
  const summary = output.slice(-8);
  const failed = count(summary, "fail");
  const ran = count(summary, "pass") + failed;
  if (count(summary, "cancelled") !== 0) return { ran, failed, unreadableReason: "tests were cancelled" };
  const late = output.some((line) => /^[#ℹ] (?:Error|Warning): .*asynchronous activity after/.test(line));
  return { ran, failed, unreadableReason: late ? "Node caught an error outside any test" : undefined };
}

export function readNodeTap(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^# duration_ms /).map(({ from, at, limit }) => {
    const opening = seek(lines, /^TAP version /, from, at);
    const start = opening < at ? opening : from;
    const output = lines.slice(start, at);
    const { ran, failed, unreadableReason } = totals(output);
    const failures: Failure[] = [];
    const titles: string[] = [];
    let parents = 0;
    let crashed = false;
    for (let head = 0; head < output.length; head++) {
      const [, indent = "", kind, title = ""] = /^( *)(# Subtest:|not ok \d+ -) (.*)/.exec(output[head] ?? "") ?? [];
      if (kind === undefined) continue;
      titles.splice(indent.length / 4, Infinity, title.replace(/\\([#\\])/g, "$1"));
      if (kind === "# Subtest:" || / # (?:TODO|SKIP)\b/.test(title)) continue;
      const close = seek(output, new RegExp(`^${indent} {2}\\.\\.\\.$`), head, output.length);
      const fields = output.slice(head + 1, close).map((line) => line.slice(indent.length + 2));
      head = close;
      crashed ||= fields.some((line) => line.startsWith("exitCode: "));
      if (fields.includes("failureType: 'subtestsFailed'")) {
        if (!fields.includes("type: 'suite'")) parents++;
        continue;
      }
      const place = fields.find((line) => line.startsWith("location: "))?.slice(11, -1) ?? "";
      const error = seek(fields, /^error: /, 0, fields.length);
      const detail = fields
        .slice(error, skipPast(fields, /^ /, error + 1))
        .map((line) => line.replace(/^error: (?:\|-)?/, ""));
      failures.push(nodeFailure(place, titles, detail));
    }
    const unread = crashed ? FILE_CRASHED : miscount("Node", failed, failures.length + parents);
    return {
      spans: [[start, skipPast(lines, /^# /, at, limit)]],
      failures,
      ran,
      unreadableReason: unreadableReason ?? unread,
    };
  });
}

const DURATION = / \([\d.]+ms\)$/;

/** The closing list gives a test's file but not its suites. Those come from the tree above it, by title and in order. */
function suitesByTitle(tree: string[]): { paths: Map<string, string[][]>; parents: number } {
  const paths = new Map<string, string[][]>();
  const open: string[] = [];
  let parents = 0;
  for (const line of tree) {
    const [, indent = "", mark, rest = ""] = /^( *)([▶✖✔]) (.*)/.exec(line) ?? [];
    if (mark === undefined) continue;
    const title = rest.replace(DURATION, "");
    const [closed] = open.splice(indent.length / 2);
    if (mark === "▶" && title === rest) open.push(title);
    else if (closed === title) parents++;
    else if (mark === "✖") {
      if (!paths.has(title)) paths.set(title, []);
      paths.get(title)!.push([...open]);
    }
  }
  return { paths, parents };
}

export function readNodeSpec(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^ℹ duration_ms /).map(({ from, at, limit }) => {
    const start = seek(lines, /^[▶✖✔ℹ] /, from, at);
    const tree = lines.slice(start, at);
    const { ran, failed, unreadableReason } = totals(tree);
    const { paths, parents } = suitesByTitle(tree);
    const listStart = skipPast(lines, /^ℹ /, at, limit);
    let end = listStart;
    const failures: Failure[] = [];
    let crashed = false;
    if (lines[listStart] === "✖ failing tests:") end = skipPast(lines, /^$/, listStart + 1, limit);
    while (end > listStart && lines[end]?.startsWith("test at ")) {
      const next = skipPast(lines, /^ /, end + 2, limit);
      const [place = "", head = "", ...detail] = lines.slice(end, next);
      end = next;
      if (/ms\) # /.test(head)) continue;
      const title = head.slice(2).replace(DURATION, "");
      crashed ||= detail[0] === "  'test failed'";
      const message = detail.slice(0, seek(detail, /^ +at /, 0, detail.length));
      failures.push(nodeFailure(place.slice(8), [...(paths.get(title)?.shift() ?? []), title], message));
    }
    // A test whose subtest failed is counted but not listed, and in the tree it looks like a suite, which is neither.
    const counted = failed > failures.length && failed <= failures.length + parents ? failures.length : failed;
    const unread = crashed ? FILE_CRASHED : miscount("Node", counted, failures.length);
    return { spans: [[start, end]], failures, ran, unreadableReason: unreadableReason ?? unread, openStart: true };
  });
}
