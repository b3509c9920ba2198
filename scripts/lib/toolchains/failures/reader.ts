// What a reader returns, and the pieces that readers share.
import { clip } from "../../system/rules/text.ts";

export interface Failure {
  /** The same wherever the lines move and whichever folder the gate runs in. */
  id: string;
  /** The id that a baseline from version 0.1.0 may hold for it. For Mocha, that took in a thrown error's stack. */
  formerId?: string;
  text: string;
}

/** Line numbers: the first, and one past the last. */
export type Span = [number, number];

/** One run of one tool, red or green. */
export interface ToolReport {
  /** The lines that it accounts for. */
  spans: Span[];
  failures: Failure[];
  ran?: number;
  unreadableReason?: string;
  caveat?: string;
  /** The tool prints no opening line, so what comes just before it may be its tests' logs. */
  openStart?: boolean;
  /** Its exit code on failure, where that can be other than 1. */
  exitCode?: number;
}

/** Gets plain lines with relative paths. Lines that an earlier reader accounted for are blank. */
export type Reader = (lines: string[]) => ToolReport[];

interface Stretch {
  from: number;
  /** The line that matched. */
  at: number;
  /** The next line that matched, or the end. */
  limit: number;
}

/** Cuts the lines at each match. `from` is the line after the match before. */
export function splitAtMatches(lines: string[], pattern: RegExp): Stretch[] {
  const matches: number[] = [];
  lines.forEach((line, at) => pattern.test(line) && matches.push(at));
  return matches.map((at, n) => ({ from: (matches[n - 1] ?? -1) + 1, at, limit: matches[n + 1] ?? lines.length }));
}

/** The first matching line from `from` on, or `limit`. */
export function seek(lines: string[], pattern: RegExp, from: number, limit: number): number {
  let at = from;
  while (at < limit && !pattern.test(lines[at] ?? "")) at++;
  return at;
}

/** The first line from `from` on that is neither blank nor a match. */
export function skipPast(lines: string[], pattern: RegExp, from: number, limit = lines.length): number {
  let at = from;
  while (at < limit && (lines[at] === "" || pattern.test(lines[at] ?? ""))) at++;
  return at;
}

/** From a summary such as `3 failed, 1 passed`, the sum of the numbers before these words. */
export function tally(summary: string, words: string): number {
  const counts = summary.matchAll(new RegExp(`\\b(\\d+) (?:${words})\\b`, "g"));
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}

export function miscount(tool: string, said: number, read: number): string | undefined {
  return said === read ? undefined : `${tool} counted ${said} where ${read} could be read`;
}

export function testFailure(id: string, detail: string[], place?: string): Failure {
  const said = detail.map((line) => line.trim()).filter((line) => line !== "" && !line.startsWith("at "));
  const lines = [place ? `${id} (${place})` : id, ...said.slice(0, 6).map((line) => `  ${line}`)];
  return { id, text: lines.map((line) => clip(line, 300)).join("\n") };
}

/** The first place in a JavaScript stack that lies in the project. */
export function stackPlace(lines: string[]): string | undefined {
  const frame = lines.find((line) => /^\s+(?:at|❯) .*:\d+:\d+\)?$/.test(line) && !/node_modules|node:/.test(line));
  return frame?.split(/[ (]/).at(-1)?.replace(")", "");
}

export function diagnostic(file: string, line: string | undefined, message: string): Failure {
  // Messages cite lines too: "already defined on line 3". The clip keeps the id clear of where a long line was cut.
  const stable = clip(message.replace(/\s+/g, " "), 3000).replace(/(\blines? |\.[a-z]{1,4}:)\d+(?:[:-]\d+)?/gi, "$1");
  const path = file.replace(/^\.\//, "");
  return { id: `${path} ${stable}`, text: clip(`${path}${line ? `:${line}` : ""}: ${message}`, 300) };
}
