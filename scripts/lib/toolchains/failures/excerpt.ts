// Picks the lines of a failed command's output that say most about why it failed.
import { clip, printable } from "../../system/rules/text.ts";
import { SCRIPT_START, WRAPPER_FAILED } from "./wrappers.ts";

const NOISE = [
  SCRIPT_START,
  /^npm (?:warn|WARN|notice)\b|^npm (?:error|ERR!)(?:$| A complete log| path | location | workspace | command failed)/,
  /^yarn run v|^info Visit /,
  /^\s*(?:at |❯ |[\w.<> ]+ \()(?:.*node_modules|.*\bnode:|.*<anonymous>\)|new Promise)|^\s*node:internal/,
  /^\s*(?:[✓✔] |ok |PASS\b|--- PASS|=== RUN|# Subtest|duration_ms|failureType|stack: )|\.\.\. ok$/,
  // Rules, carets and empty frames.
  /^[^\p{L}\p{N}]*$/u,
];

const FAILURES = [
  /^\s*(?:not ok\b|--- FAIL|FAIL|[✖✕×●] (?!Console)|\d+\) |E {2}|panic:|Traceback|error[:[])|panicked at/,
  // npm's own errors, such as ERESOLVE. Their cause comes first, and a page of usage last.
  /^npm (?:error|ERR!) code E/,
  // A linter's rule or place.
  /^[A-Z]{1,4}\d{3,4} |^[^\s:]+(?::\d+:|\(\d+,\d+\):)/,
];
/** Weaker, since passing tests log errors too. */
const ERROR = /error\b|\bfatal\b|exception\b/i;
const DETAIL =
  /\b(?:expected|actual|received|got|want|left|right|assert\w*|fail(?:ed|ing)?)\b|!==|^\s*(?:[-+] |-->|╭)/i;

export function failureExcerpt(output: string, most = 20): string[] {
  const all = printable(output)
    .split("\n")
    .map((line) => clip(line.trimEnd(), 200))
    .filter((line) => !NOISE.some((pattern) => pattern.test(line)));
  // Lower is better: the closing lines, each failure with its detail, other errors, then the rest from the end.
  let since = Infinity;
  const ranked = all.map((line, at) => {
    since = FAILURES.some((pattern) => pattern.test(line)) ? 0 : since + 1;
    const fromEnd = all.length - at;
    const before = all[at - 1] ?? "";
    const detail = DETAIL.test(line) || (before.endsWith(":") && DETAIL.test(before));
    if (fromEnd <= most / 8) return { at, rank: 0 };
    if (since <= 1 || (since <= 12 && detail)) return { at, rank: 1 };
    if (since <= 4 || detail || (ERROR.test(line) && !WRAPPER_FAILED.test(line))) return { at, rank: 2 };
    return { at, rank: 2 + fromEnd };
  });
  const kept = ranked.sort((a, b) => a.rank - b.rank).slice(0, most);
  return kept.sort((a, b) => a.at - b.at).map(({ at }) => all[at] ?? "");
}
