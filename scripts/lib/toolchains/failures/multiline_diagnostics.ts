// Reads diagnostics whose place is on the line after the message, above a source excerpt: rustc, clippy, ruff, oxlint.
import {
  diagnostic,
  type Failure,
  miscount,
  skipPast,
  splitAtMatches,
  type Span,
  tally,
  type ToolReport,
} from "./reader.ts";

const PLACE = /^ *(?:--> |[╭,][─-]\[)(.+):(\d+):\d+\]?$/;
const EXCERPT = /^ (?![ ]*(?:[×⚠x!]|at) )|^\d+ *[|+~-]|^(?:help|note|info): |^\.\.\./;
const RUST_LINT = /^ *(?:= )?note: .*(?:`-D |`#\[(?:deny|forbid)\()|^note: the lint level is defined/;
const RUST_BROKEN = /^error(?:\[E\d|: (?:expected|unexpected|unknown start|cannot find|mismatched|this file contains))/;

interface Frame {
  span: Span;
  head: string;
  failure: Failure;
}

function frames(lines: string[]): Frame[] {
  const found: Frame[] = [];
  for (let at = 0; at < lines.length; at++) {
    const head = lines[at] ?? "";
    const [, file, line] = (head && PLACE.exec(lines[at + 1] ?? "")) || [];
    if (file === undefined) continue;
    const end = skipPast(lines, EXCERPT, at + 2);
    const message = head.replace(/^ +[×⚠x!] /, "").replace(" [*] ", " ");
    found.push({ span: [at, end], head, failure: diagnostic(file, line, message) });
    at = end - 1;
  }
  return found;
}

function isRust({ head }: Frame): boolean {
  return /^(?:error|warning)(?:\[E\d+\])?: /.test(head);
}

/** Warnings do not count: when they are denied, rustc prints them as errors. */
export function readRust(lines: string[]): ToolReport[] {
  const all = frames(lines).filter(isRust);
  if (all.length === 0) return [];
  const errors = all.filter(({ head }) => head.startsWith("error"));
  const summaries = splitAtMatches(lines, /^error: could not compile /).map(({ at }) => at);
  const counts = summaries.map((at) => tally(lines[at] ?? "", "previous errors?") || 1);
  // Cargo prints an error once, but counts it for each target that has it.
  const least = counts.reduce((most, count) => Math.max(most, count), 0);
  const sum = counts.reduce((total, count) => total + count, 0);
  let unreadableReason = miscount("rustc", errors.length < least ? least : Math.min(sum, errors.length), errors.length);
  const linted = errors.some(({ span }) => lines.slice(...span).some((line) => RUST_LINT.test(line)));
  if (errors.length > 0 && (!linted || errors.some(({ head }) => RUST_BROKEN.test(head)))) {
    unreadableReason = "the code does not compile";
  }
  const spans = [...all.map(({ span }) => span), ...summaries.map((at): Span => [at, at + 1])];
  return [{ spans, failures: errors.map(({ failure }) => failure), unreadableReason, exitCode: 101 }];
}

export function readFramed(lines: string[]): ToolReport[] {
  const all = frames(lines);
  if (all.length === 0) return [];
  const ruleless = all.some(({ head }) => /^ +[×x] (?![\w-]+\([\w/-]+\): )/.test(head));
  const unreadableReason = ruleless ? "a syntax error hides other failures" : undefined;
  return [{ spans: all.map(({ span }) => span), failures: all.map(({ failure }) => failure), unreadableReason }];
}
