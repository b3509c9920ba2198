// Picks the reviewers. How many goes by the size of the change, since on a small diff more of them mostly repeat the first.
// Which specialists goes by the files that it touches, and for `security` also by what its changed lines do.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { belongsToTests, isCode, isDocumentation, mayBeProduct } from "../../gates/rules/probe_files.ts";
import { TESTER } from "./criteria.ts";
import { allRounds, blockingIn, isComplete } from "./verdict.ts";

const SMALL_DOCS_LINES = 100;
const SMALL_LINES = 60;
const MEDIUM_LINES = 400;
const MANY_FILES = 10;

const COMMENT = /^\s*(?:\/\/|\/\*|\*(?:[\s/]|$)|# )/;
/** As git sees it: a line of the diff's context that is not indented. */
const OPENS_DEFINITION = /^ [A-Za-z_$].*/gm;

/** Their questions, on tests and on stubs, are always asked: of `correctness`, in a round without them. */
const ALWAYS_ASKED = ["testing", "ai-generated"];

/** `own` are the project's own perspectives, which join every first round on code. */
export function pickPerspectives(paths: string[], diff: string, own: string[]): string[] {
  const patches = diff.split(/^diff --git /m).map(readPatch);
  const size = patches.reduce((sum, { lines }) => sum + lines.length, 0);
  if (paths.every(isDocumentation)) {
    return size <= SMALL_DOCS_LINES ? ["documentation"] : ["documentation", "correctness"];
  }
  return [...new Set([...panelFor(size, specialistsFor(paths, patches)), ...own])];
}

function panelFor(size: number, specialists: string[]): string[] {
  // One line can switch off a signature check, so no change is too small for `security`.
  if (size <= SMALL_LINES) return ["correctness", ...specialists.filter((name) => name === "security")];
  if (size <= MEDIUM_LINES) return ["correctness", "testing", ...specialists.slice(0, 1)];
  const more = specialists.length > 0 ? specialists.slice(0, 2) : ["ai-generated"];
  return ["correctness", "testing", "code-quality", ...more];
}

/**
 * After a complete round, `correctness` looks at the fix, and so does whoever blocked. Of the others who were `picked`,
 * only those join who have never seen the step, as when the fix made it much larger.
 */
export function perspectivesForFix(ledger: Ledger, step: Step, picked: string[]): string[] {
  const rounds = allRounds(step).filter(({ base }) => base === ledger.head);
  const last = rounds.findLastIndex(isComplete);
  if (last < 0) return picked;
  const blocking = rounds.slice(last).flatMap((round) => blockingIn(ledger, step, round));
  const heard = rounds.flatMap(({ reports }) => Object.keys(reports));
  const lead = picked.includes("correctness") ? ["correctness"] : picked;
  const blockers = blocking.flatMap(({ perspectives }) => perspectives);
  return [...new Set([...lead, ...blockers, ...picked.filter((name) => !heard.includes(name))])];
}

/** The checklists that go into one reviewer's packet. */
export function checklistsFor(perspective: string, panel: string[]): string[] {
  if (perspective === TESTER) return [];
  if (perspective !== "correctness") return [perspective];
  return [perspective, ...ALWAYS_ASKED.filter((name) => !panel.includes(name))];
}

interface Patch {
  path: string;
  /** Added and removed, without their marks. */
  lines: string[];
  /** For each change, the nearest line above it that opens a function or a class. */
  headings: string[];
}

function readPatch(patch: string): Patch {
  const [header = "", ...hunks] = patch.split(/^@@ .*? @@/m);
  const path = /^.* "?b\/(.*?)"?$/m.exec(header)?.[1] ?? "";
  return { path, lines: hunks.join("").match(/(?<=^[+-]).*/gm) ?? [], headings: hunks.flatMap(headingOf) };
}

/** git names the last such line before the hunk, and a nearer one may be among the hunk's first, unchanged lines. */
function headingOf(hunk: string): string[] {
  const [above = ""] = hunk.split(/^[+-]/m, 1);
  return above.match(OPENS_DEFINITION)?.slice(-1) ?? [];
}

/** The most pressing first. */
const SPECIALIST_PATHS = {
  security: /auth(?!ors?\b)|login|crypt|secur|permission|jwt|csrf|\bcors\b/i,
  "ui-ux": /\.(?:[jt]sx|vue|svelte|s?css|html|erb)$/,
  process: /^\.github\/|(?:^|\/)(?:Dockerfile|migrations?\/)|\.tf$/,
  performance: /bench|perf|cache/i,
};

function specialistsFor(paths: string[], patches: Patch[]): string[] {
  const names = new Set(patches.some(callsForSecurity) ? ["security"] : []);
  for (const [name, pattern] of Object.entries(SPECIALIST_PATHS)) {
    if (paths.some((path) => pattern.test(path) && countsAsProduct(path))) names.add(name);
  }
  if (paths.length > MANY_FILES) names.add("architecture");
  return [...names];
}

function countsAsProduct(path: string): boolean {
  return belongsToTests(path) ? isCode(path) && mayBeProduct(path) : !isDocumentation(path);
}

/** A word of each kind, close together and in either order. */
function near({ source: one }: RegExp, { source: other }: RegExp): RegExp {
  const inOrder = (first: string, second: string): string => String.raw`\b(?:${first})\b.{0,40}\b(?:${second})\b`;
  return new RegExp(`${inOrder(one, other)}|${inOrder(other, one)}`);
}

/** Matched against a line's words, so that `verifySignature` and `verify_signature` both read "verify signature". */
const SECURITY_WORDS = [
  /\b(?:passw(?:or)?ds?|secrets?|credentials?|(?:api|private|public|signing) ?keys?)\b/,
  /\b(?:hmac|jw[tsk]s?|bcrypt|scrypt|pbkdf2?|ed25519|ecdsa|rsa|timing safe|compare digest|constant time)\b/,
  // A function has a signature, and a lexer has tokens, so neither word counts alone.
  near(/signatures?|sigs?|tokens?/, /verif\w+|(?:in)?valid\w*|check|compare|sign(?:ed)?|revoked?|expir\w+|exp/),
  near(/signatures?|sigs?|tokens?/, /headers?|req|request|env|environ|digest|sha\d+|webhook/),
  /\b(?:access|auth|refresh|session|api|reset|admin|id) tokens?\b|\bsignature\b.{0,40}\bkey\b|\b(?:crypto|create) verify\b/,
  /\b(?:bearer|authoriz\w+|authenticat\w+|is admin|[cx]srf|cookies?|session id)\b/,
  /\b(?:x forwarded|forwarded (?:for|host|proto)|x real ip|remote addr\w*|trust(?:ed)? prox\w+|access control allow)\b/,
  near(/headers?|http|meta/, /x \w+|forwarded|origin|referr?er|host|location|ip|user(?! agent)|role|admin|trust\w*/),
  /\b(?:redirect\w*|return (?:to|url)|reject unauthorized|insecure|verify false)\b/,
  near(/30[12378]|status (?:found|see other)/, /location|head|headers?/),
];

/** Matched against a line as it is written. */
const SECURITY_CODE = [
  // Compared with another value, where a lexer compares with a literal or a constant.
  /(?:[tT]oken|[sS]ignature|\bsig)\s*[!=]==?\s*(?!null|nil|undefined)[a-z]/,
  /[!=]==?\s*[\w.]*(?:[tT]oken|TOKEN|[sS]ignature)\b(?![.(])/,
  /\b(?:window|document)\.location\s*=|\blocation\.(?:href\s*=|assign\(|replace\()/,
  /\beval\(|\bnew Function\(|[iI]nnerHTML|\bunsafe\b|\bpickle\.loads?\(|\byaml\.load\(/,
  // Running a program. `pattern.exec(text)` is not that.
  /child_process|\bsubprocess\b|\bos\.(?:system|popen|exec\w*)\(|\bexec\.Command|(?<![.\w])exec\(|\bexec(?:Sync|File)/,
  /\b(?:SELECT|INSERT|UPDATE|DELETE)\b.{0,200}(?:\$\{|["'] ?\+|["'] ?% )|\bf["'](?:SELECT|INSERT|UPDATE|DELETE)\b/,
];

function callsForSecurity({ path, lines, headings }: Patch): boolean {
  const statements = lines.filter((line) => !COMMENT.test(line));
  if (statements.length === 0 || !countsAsProduct(path)) return false;
  if (statements.some((line) => SECURITY_CODE.some((pattern) => pattern.test(line)))) return true;
  // `return true` says nothing by itself, but it does inside `verifySignature`.
  return [...statements, ...headings]
    .map(wordsOf)
    .some((words) => SECURITY_WORDS.some((pattern) => pattern.test(words)));
}

function wordsOf(line: string): string {
  return line
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .toLowerCase();
}
