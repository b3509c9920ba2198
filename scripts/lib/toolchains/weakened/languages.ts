// How each language writes comments, strings, tests and marks. To add a language, add a row.
// An unclosed string or comment matches to the end, and other repeats are bounded, so that no pattern rescans its input.
// A look behind is slow, so a look ahead goes first where it can.
import type { WeakeningKind } from "./finding.ts";

export interface Language {
  files: RegExp;
  comment: RegExp;
  strings: RegExp[];
  /** Paths where tests live. */
  home: RegExp;
  /** Paths that the usual runners collect without being told. */
  collected: RegExp;
  /** Patterns from here on see code only. Without a `name` group, the string after the match is the test's title. */
  tests: RegExp[];
  marks: Partial<Record<WeakeningKind, RegExp[]>>;
}

const SLASHES = /\/\/.*|\/\*[^]*?(?:\*\/|$(?![^]))/;
const DOUBLE = /"[^"\\\n]*(?:\\[^][^"\\\n]*)*"?/;
const SINGLE = /'[^'\\\n]*(?:\\[^][^'\\\n]*)*'?/;
const TRIPLE = /"""[^]*?(?:(?<!\\)"""|$(?![^]))|'''[^]*?(?:(?<!\\)'''|$(?![^]))/;
const TEMPLATE = /`(?:[^`\\$]+|\\[^]|\$\{(?:'[^'\n]{0,80}'|"[^"\n]{0,80}"|[^{}'"\n]){0,200}\}|\$)*`?/;
const PATTERN = /\/(?<=(?:[(,=:[!&|?;~]|=>|return|match) {0,20}\/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*\/?/;

const JS_CALL = String.raw`(?<![\w$.])(?:Deno\.|t\.)?(?:it|test|specify|describe|suite|context)(?:\.\w{1,20}){0,3}`;
const JS_MODIFIERS = "only|skip|concurrent|serial|sequential|failing|fails?|fixme|ignore";
const JS_TEST = String.raw`(?<![\w$.])(?:Deno\.|t\.)?[xf]?(?:it|test|specify)(?:\.(?:${JS_MODIFIERS})){0,3}`;
const JS_BEFORE_TITLE = /\(\s{0,99}(?:\{\s{0,99}name: )?(?=["'`])/;
const jsMark = (words: string): RegExp[] => [
  new RegExp(String.raw`${JS_CALL}(?:\.(?:${words})\b)`),
  new RegExp(String.raw`(?=${words})(?<=${JS_CALL}\([^(){};]{0,300}\{[^{}]{0,200})\b(?:${words}): {0,9}(?! |false)`),
];

const LANGUAGES: Language[] = [
  {
    files: /\.[cm]?[jt]sx?$/,
    comment: SLASHES,
    strings: [DOUBLE, SINGLE, TEMPLATE, PATTERN],
    home: /(?:^|[/._-])(?:tests?|specs?|e2e|cy)[/._-]/i,
    collected: /(?:^|[/._-])(?:test|spec|cy)(?:-d)?\.\w+$|(?:^|\/)(?:__tests__\/|test-[^/]*$)/,
    tests: [
      new RegExp(JS_TEST + JS_BEFORE_TITLE.source),
      /(?<![\w$.])x?(?:it|test)(?:\.\w{1,20}){0,2}\.(?:each|for|skipIf|runIf|if)\b[^]{0,4000}?[)`]\(\s{0,99}(?=["'`])/,
    ],
    marks: {
      skip: [
        ...jsMark("skip|skipIf|runIf|fixme|ignore"),
        ...jsMark("todo").slice(1),
        /(?<![\w$.])(?:x(?:it|test|describe|context|specify)(?=[(.])|(?:this|t|ctx|context)\.(?:skip|todo)(?=\())/,
      ],
      only: [...jsMark("only"), /(?<![\w$.])f(?:it|describe)(?=\(\s{0,99}["'`])/],
      "expected-failure": jsMark("failing|fails|fail|expectFailure"),
    },
  },
  {
    files: /\.py$/,
    comment: /#.*/,
    strings: [TRIPLE, DOUBLE, SINGLE],
    home: /(?:^|[/_]|conf)test(?:s|ing)?[/._]/,
    collected: /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/,
    tests: [/\bdef (?<name>test\w*)/],
    marks: {
      skip: [
        /@?\b(?:pytest\.)?mark\.skip(?:if)?\b|@?\b(?:pytest|unittest)\.(?:skip\w*|importorskip)|@skip(?:If|Unless)?\b/,
        /\bself\.skipTest\b|\braise (?:\w{1,20}\.)?SkipTest\b|\b__test__ ?= ?False/,
      ],
      "expected-failure": [/@?\b(?:pytest\.mark|pytest|mark)\.xfail\b|@(?:unittest\.)?expectedFailure\b/],
    },
  },
  {
    files: /\.go$/,
    // A build constraint looks like a comment, but is code.
    comment: new RegExp(`(?!//go:build )(?:${SLASHES.source})`),
    strings: [DOUBLE, SINGLE, /`[^`]*`?/],
    home: /_test\.go$/,
    collected: /^(?!(?:.*\/)?[_.]).*_test\.go$/,
    tests: [/^func (?:\([^()\n]{0,99}\) )?(?<name>(?:Test(?!Main\b)|Fuzz)(?![a-z])\w*)/, /\b[ts]\.Run\((?=")/],
    marks: { skip: [/\b(?:t|tb|tt|f|s|suite|T\(\))\.Skip(?:f|Now)?(?=\()/, /^\/\/go:build .{1,200}/] },
  },
  {
    files: /\.rs$/,
    comment: SLASHES,
    strings: [/\bb?r(?<fence>#{0,9})"[^]*?(?:"\k<fence>|$(?![^]))/, /"[^"\\]*(?:\\[^][^"\\]*)*"?/, /'(?:\\.|[^'\\])'/],
    home: /./,
    collected: /./,
    tests: [/#\[(?:\w{1,30}::){0,3}(?:test|rstest|test_case|quickcheck|\w{1,30}_test)\b[^]{0,2000}?\bfn (?<name>\w+)/],
    marks: {
      skip: [/#\[(?:cfg_attr\([^\]]{0,200}, ?)?ignore\b/, /#!?\[cfg\((?:any\(\)|false|FALSE)\)\]/],
      "expected-failure": [/#\[should_panic\b/],
    },
  },
  {
    files: /\.java$/,
    comment: SLASHES,
    strings: [TRIPLE, DOUBLE, SINGLE],
    home: /(?:^|\/)(?:tests?|it|\w{1,30}Test)\/|(?:Tests?|IT)\.java$/,
    collected: /(?:(?:^|\/)Test\w*|Tests?|TestCase|IT)\.java$/,
    tests: [
      /@(?:[a-z.]{1,40}\.)?(?:(?!Before|After)\w{0,30}Test|TestFactory|TestTemplate)\b[^]{0,4000}?(?:\bvoid|>) (?<name>\w+) ?\(/,
      // JUnit 3 has no annotation. Elsewhere the same method is no test without one.
      /\bpublic void (?<name>test\w*)\(\)(?<junit3>)/,
    ],
    marks: {
      skip: [
        /@(?:[a-z.]{1,40}\.)?(?:Ignore\b|Disabled\w*|Enabled(?:If|On|For|In)\w*)/,
        /\bassume(?:True|False|That|NotNull)(?=\()|(?=enabled)(?<=@Test\([^()]{0,200})\benabled ?= ?false/,
      ],
      "expected-failure": [/(?=expected)(?<=@Test\([^()]{0,200})\bexpected(?:Exceptions)?(?= ?=)/],
    },
  },
  {
    files: /\.rb$/,
    comment: /#.*|^=begin\b[^]*?(?:^=end|$(?![^]))/,
    strings: [
      /<<[~-]['"]?(?<end>[A-Z_]{1,40})\b[^]*?(?:^[ \t]{0,99}\k<end>$|$(?![^]))/,
      /%[qQwWir]?(?:\([^)]*\)?|\{[^}]*\}?|\[[^\]]*\]?)/,
      DOUBLE,
      SINGLE,
      PATTERN,
    ],
    home: /(?:^|[/_])(?:test|spec)s?[/._]/,
    collected: /(?:_(?:spec|test)|(?:^|\/)(?:test|spec)_[^/]*)\.rb$/,
    tests: [
      /\bdef (?<name>test_\w*)/,
      /(?<![\w.:])[xf]?(?:it|specify|scenario|test|example)(?:[ (](?=["'])| (?=\{|do\b))/,
    ],
    marks: {
      skip: [
        /(?<=^[ \t]{0,99}|\bdo |[{;] )(?:skip|omit)\b(?![ \t]{0,9}[=.:+-])/,
        /(?<=^[ \t]{0,99}|RSpec\.)x(?:it|specify|scenario|example|describe|context)\b/,
        /(?=:?skip)(?<=\b(?:it|specify|scenario|describe|context)\b[^\n{]{0,300}, ?)(?::skip\b|skip:(?! false))/,
      ],
      only: [
        /(?<=^[ \t]{0,99}|RSpec\.)(?:f(?:it|specify|describe|context)(?=[ (]["'A-Z])|focus$)/,
        /(?=:?focus)(?<=\b(?:it|specify|scenario|describe|context)\b[^\n{]{0,300}, ?)(?::focus\b|focus: true)/,
      ],
      "expected-failure": [
        /(?<=^[ \t]{0,99}|\bdo |[{;] )pending\b(?![ \t]{0,9}[=.:+-])/,
        /(?=:?pending)(?<=\b(?:it|specify|scenario|describe|context)\b[^\n{]{0,300}, ?)(?::pending\b|pending:(?! false))/,
      ],
    },
  },
];

export function languageOf(file: string): Language | undefined {
  return LANGUAGES.find((language) => language.files.test(file));
}

export function matchAll(text: string, patterns: RegExp[]): RegExpExecArray[] {
  return patterns.flatMap((pattern) => [...text.matchAll(new RegExp(pattern, "gm"))]).sort((a, b) => a.index - b.index);
}

/** The text without comments (`bare`), and also without the insides of strings (`code`). Offsets stay as they were. */
export function blankOut(text: string, language: Language): { bare: string; code: string } {
  const strings = language.strings.map((pattern) => pattern.source).join("|");
  const tokens = new RegExp(`(${language.comment.source})|${strings}`, "gm");
  const spaces = (token: string): string => token.replace(/[^\n]+/g, (run) => " ".repeat(run.length));
  // Line breaks in a string go too: they say nothing about the indentation of the code.
  const hollow = (token: string): string =>
    token.length < 3 ? token : token.charAt(0) + " ".repeat(token.length - 2) + token.slice(-1);
  return {
    bare: text.replace(tokens, (token, comment) => (comment ? spaces(token) : token)),
    code: text.replace(tokens, (token, comment) => (comment ? spaces(token) : hollow(token))),
  };
}
