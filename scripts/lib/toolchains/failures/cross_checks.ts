// Checks on diagnostics that hold whichever reader found them: the tool's own count, and errors that hide others.
import { type Failure, miscount, skipPast, type Span, tally, type ToolReport } from "./reader.ts";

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
