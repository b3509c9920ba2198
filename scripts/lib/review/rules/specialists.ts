// Which specialists a change calls for, by the files that it touches and by what its changed lines do.
import { belongsToTests, isCode, isDocumentation, mayBeProduct } from "../../gates/rules/probe_files.ts";

export interface ChangedFile {
  path: string;
  /** Added and removed, without their marks. */
  lines: string[];
  /** For each change, the nearest line above it that opens a function or a class. */
  headings: string[];
}

interface Specialist {
  name: string;
  paths: RegExp;
  /** Matched against a line of code as it is written. */
  code?: RegExp[];
  /** Matched against its words, so that `verifySignature` and `verify_signature` both read "verify signature". */
  words?: RegExp[];
}

const MANY_FILES = 10;
const COMMENT = /^\s*(?:\/\/|\/\*|\*(?:[\s/]|$)|# )/;

/** A word of each kind, close together and in either order. */
function near({ source: one }: RegExp, { source: other }: RegExp): RegExp {
  const inOrder = (first: string, second: string): string => String.raw`\b(?:${first})\b.{0,40}\b(?:${second})\b`;
  return new RegExp(`${inOrder(one, other)}|${inOrder(other, one)}`);
}

/** The most pressing first. */
const SPECIALISTS: Specialist[] = [
  {
    name: "security",
    paths: /auth(?!ors?\b)|login|crypt|secur|permission|jwt|csrf|\bcors\b/i,
    words: [
      /\b(?:passw(?:or)?ds?|secrets?|credentials?|(?:api|private|public|signing) ?keys?)\b/,
      /\b(?:hmac|jw[tsk]s?|bcrypt|scrypt|pbkdf2?|ed25519|ecdsa|rsa|timing safe|compare digest|constant time)\b/,
      // A function has a signature, and a lexer has tokens, so neither word counts alone.
      near(/signatures?|sigs?|tokens?/, /verif\w+|(?:in)?valid\w*|check|compare|sign(?:ed)?|revoked?|expir\w+|exp/),
      near(/signatures?|sigs?|tokens?/, /headers?|req|request|env|environ|digest|sha\d+|webhook/),
      /\b(?:access|auth|refresh|session|api|reset|admin|id) tokens?\b|\bsignature\b.{0,40}\bkey\b|\b(?:crypto|create) verify\b/,
      /\b(?:bearer|authoriz\w+|authenticat\w+|is admin|[cx]srf|cookies?|session id)\b/,
      /\b(?:x forwarded|forwarded (?:for|host|proto)|x real ip|remote addr\w*|trust(?:ed)? prox\w+|access control allow)\b/,
      near(
        /headers?|http|meta/,
        /x \w+|forwarded|origin|referr?er|host|location|ip|user(?! agent)|role|admin|trust\w*/,
      ),
      /\b(?:redirect\w*|return (?:to|url)|reject unauthorized|insecure|verify false)\b/,
      near(/30[12378]|status (?:found|see other)/, /location|head|headers?/),
    ],
    code: [
      // Compared with another value, where a lexer compares with a literal or a constant.
      /(?:[tT]oken|[sS]ignature|\bsig)\s*[!=]==?\s*(?!null|nil|undefined)[a-z]/,
      /[!=]==?\s*[\w.]*(?:[tT]oken|TOKEN|[sS]ignature)\b(?![.(])/,
      /\b(?:window|document)\.location\s*=|\blocation\.(?:href\s*=|assign\(|replace\()/,
      /\beval\(|\bnew Function\(|[iI]nnerHTML|\bunsafe\b|\bpickle\.loads?\(|\byaml\.load\(/,
      // Running a program. `pattern.exec(text)` is not that.
      /child_process|\bsubprocess\b|\bos\.(?:system|popen|exec\w*)\(|\bexec\.Command|(?<![.\w])exec\(|\bexec(?:Sync|File)/,
      /\b(?:SELECT|INSERT|UPDATE|DELETE)\b.{0,200}(?:\$\{|["'] ?\+|["'] ?% )|\bf["'](?:SELECT|INSERT|UPDATE|DELETE)\b/,
    ],
  },
  { name: "ui-ux", paths: /\.(?:[jt]sx|vue|svelte|s?css|html|erb)$/ },
  { name: "process", paths: /^\.github\/|(?:^|\/)(?:Dockerfile|migrations?\/)|\.tf$/ },
  { name: "performance", paths: /bench|perf|cache/i, code: [/\bSELECT\b|\bCREATE INDEX\b/] },
];

export function specialistsFor(changes: ChangedFile[]): string[] {
  const product = changes.filter(({ path }) => countsAsProduct(path));
  const called = SPECIALISTS.filter((specialist) => product.some((change) => callsFor(specialist, change)));
  const names = called.map(({ name }) => name);
  return changes.length > MANY_FILES ? [...names, "architecture"] : names;
}

function countsAsProduct(path: string): boolean {
  return belongsToTests(path) ? isCode(path) && mayBeProduct(path) : !isDocumentation(path);
}

function callsFor({ paths, code = [], words = [] }: Specialist, { path, lines, headings }: ChangedFile): boolean {
  const matches = (patterns: RegExp[], text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const statements = lines.filter((line) => !COMMENT.test(line));
  if (paths.test(path) || statements.some((line) => matches(code, line))) return true;
  // `return true` says nothing by itself, but it does inside `verifySignature`.
  return statements.length > 0 && [...statements, ...headings].some((line) => matches(words, wordsOf(line)));
}

function wordsOf(line: string): string {
  return line
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .toLowerCase();
}
