// Which specialists a change calls for, by the files that it touches and by what its changed lines do.
import { belongsToTests, isDocumentation } from "../../gates/rules/probe_files.ts";

export interface ChangedFile {
  path: string;
  /** Added and removed, without their marks. */
  lines: string[];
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
const COMMENT = /^\s*(?:\/\/|\/?\*|# )/;

/** The most pressing first. */
const SPECIALISTS: Specialist[] = [
  {
    name: "security",
    paths: /auth(?!ors?\b)|login|crypt|secur|permission|jwt|csrf|\bcors\b/i,
    words: [
      /\b(?:passw(?:or)?ds?|secrets?|credentials?|(?:api|private|public|signing) ?keys?)\b/,
      // A function has a signature, and a lexer has tokens, so neither word counts alone.
      /\b(?:hmac|jw[tsk]s?|bcrypt|scrypt|pbkdf2?|timing safe|compare digest|constant time)\b/,
      /\b(?:verify|verified|sign|revoke)\b.{0,40}\b(?:signature|sig|token)s?\b|\bsignature\b.{0,40}\b(?:verify|digest|key)\b/,
      /\b(?:access|auth|refresh|session|api|reset|csrf|id) tokens?\b|\btokens?\b.{0,20}\b(?:expir\w*|exp)\b/,
      /\b(?:bearer|authoriz\w+|authenticat\w+|is admin|csrf|cookies?|session id)\b/,
      /\b(?:x forwarded|forwarded (?:for|host|proto)|x real ip|trust(?:ed)? prox\w+|access control allow)\b/,
      /\b(?:redirects?|header.{0,20} location|reject unauthorized|insecure|verify false)\b/,
    ],
    code: [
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
  const product = changes.filter(({ path }) => !isDocumentation(path) && !belongsToTests(path));
  const called = SPECIALISTS.filter((specialist) => product.some((change) => callsFor(specialist, change)));
  const names = called.map(({ name }) => name);
  return changes.length > MANY_FILES ? [...names, "architecture"] : names;
}

function callsFor({ paths, code = [], words = [] }: Specialist, { path, lines }: ChangedFile): boolean {
  const matches = (patterns: RegExp[], text: string): boolean => patterns.some((pattern) => pattern.test(text));
  const statements = lines.filter((line) => !COMMENT.test(line));
  return paths.test(path) || statements.some((line) => matches(code, line) || matches(words, wordsOf(line)));
}

function wordsOf(line: string): string {
  return line
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[^A-Za-z\d]+/g, " ")
    .toLowerCase();
}
