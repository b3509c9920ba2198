// Reads diagnostics that open with their place, such as `file:line:col: message`, and those of ESLint and Prettier.
import {
  diagnostic,
  type Failure,
  miscount,
  skipPast,
  splitAtMatches,
  seek,
  type Span,
  tally,
  type ToolReport,
} from "./reader.ts";

const PLACE = String.raw`(?<file>[^\s:][^:]*\.\w+):(?<line>\d+)`;
const RULE = String.raw`(?<rule>[\w-]+\([\w/-]+\))`;

/** Each row names `file`, `line`, `message` and maybe `rule`. The first to match counts. */
const FORMATS = [
  // tsc, plain and with --pretty
  String.raw`(?<file>\S.*?)[(:](?<line>\d+)[,:]\d+(?:\):| -) error (?<message>TS\d+: .*)`,
  // oxlint for agents, for GitHub and as `unix`, with the ids of its framed form: the environment picks among them.
  String.raw`${PLACE}:\d+: (?:error|warning) ${RULE}: (?<message>.*?)(?: help: .*)?`,
  String.raw`::(?:error|warning) [^:]*title=${RULE}::${PLACE}:\d+: (?<message>.*)`,
  String.raw`${PLACE}:\d+: (?<message>.*) \[(?:Error|Warning)/${RULE}\]`,
  // go vet, mypy, concise ruff, and any other tool that gives a column or a severity
  String.raw`${PLACE}(?:(?::\d+){1,3}: |: (?=error|warning|note))(?<message>.+)`,
].map((format) => new RegExp(`^${format}$`));

const BARE = [new RegExp(`^${PLACE}(?::\\d+)?:? (?<message>.+)$`)];

/** Indented detail and numbered source lines. A stack frame is never detail: it means a crash. */
const QUOTED = /^\s(?!\s*at )|^\d+(?: |$)/;
const UNINDENTED = /^\S|^$|^\s+at /;

function readFormats(lines: string[], formats: RegExp[]): ToolReport[] {
  const spans: Span[] = [];
  const failures: Failure[] = [];
  for (let at = 0; at < lines.length; at++) {
    const text = lines[at] ?? "";
    const groups = text && formats.find((format) => format.test(text))?.exec(text)?.groups;
    if (!groups) continue;
    const wrapped = wrappedRest(lines, at);
    const { file = "", line, rule } = groups;
    const message = [groups.message, ...wrapped].join(" ");
    // Only tsc --pretty quotes source at the margin. Elsewhere such a line is another tool's.
    const end = text.includes(" - error TS")
      ? skipPast(lines, QUOTED, at + 1)
      : seek(lines, UNINDENTED, at + 1 + wrapped.length, lines.length);
    spans.push([at, end]);
    at = end - 1;
    if (message.startsWith("note: ")) continue;
    failures.push(diagnostic(file, line, rule ? `${rule}: ${message}` : message.replace(" [*] ", " ")));
  }
  return spans.length > 0 ? [{ spans, failures, exitCode: 2 }] : [];
}

/** `mypy --pretty` wraps a long message at the margin. Its last line ends with the error's code. */
function wrappedRest(lines: string[], at: number): string[] {
  if (!/:\d+: error:/.test(lines[at] ?? "")) return [];
  const ahead = lines.slice(at, at + 30);
  const last = ahead.findIndex((line) => /(?:^| )\[[a-z-]+\]$/.test(line));
  const rest = ahead.slice(1, last + 1);
  return rest.every((line) => /^\S/.test(line) && !/^\S+:\d+:/.test(line)) ? rest : [];
}

export function readLocated(lines: string[]): ToolReport[] {
  return readFormats(lines, FORMATS);
}

/** `file:line: message`, which is also how programs log. Use it only where no tests ran. */
export function readBare(lines: string[]): ToolReport[] {
  return readFormats(lines, BARE);
}

const ESLINT_ROW = /^ +(\d+):\d+ +(?:error|warning) +(.*)/;

/** Where pnpm has dropped the blank line before a file's name. */
function opensFile(lines: string[], at: number): boolean {
  return /^\S.*\.\w+$/.test(lines[at] ?? "") && ESLINT_ROW.test(lines[at + 1] ?? "");
}

/** Warnings count too: while there are errors, ESLint does not say that --max-warnings was passed. */
export function readEslint(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^✖ \d+ problems? \(/).map(({ from, at, limit }) => {
    const start = Math.max(from, seek(lines, ESLINT_ROW, from, at) - 1);
    const failures: Failure[] = [];
    let file = "";
    for (let row = start; row < at; row++) {
      const [, line, message] = ESLINT_ROW.exec(lines[row] ?? "") ?? [];
      if (message !== undefined) failures.push(diagnostic(file, line, message));
      else if (row === start || lines[row - 1] === "" || opensFile(lines, row)) file = lines[row] ?? "";
    }
    const end = skipPast(lines, /^ {2}\d+ errors? and .* fixable|^ESLint found too many warnings/, at + 1, limit);
    const unreadableReason = miscount("ESLint", tally(lines[at] ?? "", "problems?"), failures.length);
    return { spans: [[start, end]], failures, unreadableReason };
  });
}

export function readPrettier(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, /^\[warn\] Code style issues found in /).map(({ from, at }) => {
    const start = from + lines.slice(from, at).findLastIndex((line) => !line.startsWith("[warn] ")) + 1;
    const files = lines.slice(start, at).filter((line) => !/^\[warn\] (?:Ignored unknown|.* is deprecated)/.test(line));
    const failures = files.map((line) => diagnostic(line.slice(7), undefined, "not formatted"));
    const unreadableReason = miscount("Prettier", tally(lines[at] ?? "", "files") || 1, failures.length);
    return { spans: [[start, at + 1]], failures, unreadableReason };
  });
}
