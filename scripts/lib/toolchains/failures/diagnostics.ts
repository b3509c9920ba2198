// Reads linters and compilers. First, diagnostics that open with their place, such as `file:line:col: message`,
// and those of ESLint and Prettier.
import {
  diagnostic,
  type Failure,
  miscount,
  seek,
  skipPast,
  type Span,
  splitAtMatches,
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

// Below: diagnostics whose place is on the line after the message, above a source excerpt: rustc, clippy, ruff, oxlint.

const FRAME_PLACE = /^ *(?:--> |[╭,][─-]\[)(.+):(\d+):\d+\]?$/;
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
    const [, file, line] = (head && FRAME_PLACE.exec(lines[at + 1] ?? "")) || [];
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

// Below: checks on diagnostics that hold whichever reader found them: the tool's own count, and errors that hide others.

interface Counted {
  tool: string;
  summary: RegExp;
  /** Picks the ids that the summary counts. */
  id: RegExp;
  /** Lines after the summary that belong to it. */
  closing?: RegExp;
}

const TSC = / TS\d+: /;
const NOT_MYPY_OR_FORMAT = /^(?!.*\.pyi? (?:error|unformatted): )/;

const COUNTED: Counted[] = [
  { tool: "mypy", summary: /^Found \d+ errors? in \d+ files? \(checked /, id: /\.pyi? error: / },
  { tool: "tsc", summary: /^Found \d+ errors? in [^(]*$/, id: TSC, closing: /^Errors {2}Files$|^ +\d+ {2}\S/ },
  {
    tool: "ruff",
    summary: /^Found \d+ errors?\.$/,
    id: NOT_MYPY_OR_FORMAT,
    closing: /^\[\*\] \d+ fixable|^No fixes available/,
  },
  { tool: "ruff format", summary: /^\d+ files? would be reformatted/, id: / unformatted: / },
  {
    tool: "oxlint",
    summary: /^Found \d+ warnings? and \d+ errors?\.$/,
    id: / [\w-]+\([\w/-]+\): /,
    closing: /^Finished in |^Exceeded maximum number of warnings/,
  },
  { tool: "the linter", summary: /^\d+ (?:problem|error)s?(?: found)?\.?$/, id: /./ },
];

export function readSummaries(lines: string[], failures: Failure[]): ToolReport[] {
  return COUNTED.flatMap(({ tool, summary, id, closing = /^$/ }) => {
    const spans: Span[] = [];
    let said = 0;
    lines.forEach((line, at) => {
      if (!summary.test(line)) return;
      spans.push([at, skipPast(lines, closing, at + 1)]);
      said += tally(line, "errors?|warnings?|problems?|files? would");
    });
    if (spans.length === 0) return [];
    const own = failures.filter((failure) => id.test(failure.id));
    return [{ spans, failures: [], unreadableReason: miscount(tool, said, own.length) }];
  });
}

// tsc checks no types after an error from its parser or its options. These codes in that range come from the checker.
const TSC_CHECKER = "1117|1192|1202|1203|1205|1238|1240|1259|1308|1343|1345|1361|1371|1375|1378|1470|1479|1484|17004";

const HIDING = [
  new RegExp(` TS(?!(?:${TSC_CHECKER}|5097):)(?:[158]\\d{3}|17\\d{3}|2657|6053|6059|630\\d): `),
  /\.json TS\d+: /,
  / (?:Parsing error|invalid-syntax|SyntaxError|syntax error|E999|E902)\b|\[syntax\]$/,
  /\.[cm]?[jt]sx? error: (?:Unexpected token|Expected `|Unterminated )/,
  // go vet passes on the compiler's errors in a dependency, with nothing but their wording to tell them by.
  /\.go (?:undefined: |expected |cannot |invalid operation|missing return|too many |not enough |assignment mismatch)/,
  /\.go (?:package \S+ is not in |no required module|could not import|.*(?:and not used|redeclared| undefined \())/,
];

export function hidesOthers({ id }: Failure): boolean {
  return HIDING.some((pattern) => pattern.test(id));
}
