// Reads the tests of one source file, and the marks that skip them, single them out or expect them to fail.
import { countBelow, lineFinder, NOT_OURS, type WeakeningKind } from "./finding.ts";
import { blankOut, languageOf, matchAll } from "./languages.ts";

export interface Test {
  file: string;
  line: number;
  name: string;
  /** What follows the name, without comments. */
  body: string;
  /** Whether its file, and in Python its class, is named as the usual runners expect. */
  conventional: boolean;
}

export interface Mark {
  file: string;
  line: number;
  kind: WeakeningKind;
  text: string;
  /** The name of the test, suite or class that it marks. Empty for the whole file or a helper. */
  subject: string;
  test?: Test;
  /** For a mark on more than a test: the first test after it. */
  next?: Test;
}

const LONGEST_BODY = 6000;
const TITLE = /^(["'`]) *\1/;
const DEFINITION = /\b(?:def|fn|void|class|mod) (\w+)/;

export function readTests(file: string, text: string): { tests: Test[]; marks: Mark[] } {
  const language = languageOf(file);
  if (!language?.home.test(file) || NOT_OURS.test(file)) return { tests: [], marks: [] };
  const { bare, code } = blankOut(text, language);
  const lineAt = lineFinder(text);
  const titleAt = (at: number): string => bare.slice(at, at + (TITLE.exec(code.slice(at, at + 500))?.[0].length ?? 0));
  const classes = file.endsWith(".py") ? matchAll(code, [/^(?:class|def|async def) .{0,200}/]) : [];
  const classStarts = classes.map((match) => match.index);
  const ownerOf = (match: RegExpExecArray) => classes[countBelow(classStarts, match.index + 1) - 1];
  const junit3 = /\bextends \w{0,60}Test/.test(code);

  const heads = new Map<number, RegExpExecArray>();
  for (const match of matchAll(code, language.tests)) {
    const at = match.index + match[0].length;
    // A Python function inside another is a helper, whatever its name.
    if (
      /^(?:async )?def/.test(ownerOf(match)?.[0] ?? "") &&
      (ownerOf(match)?.index ?? 0) < match.index - "async ".length
    ) {
      continue;
    }
    if (match.groups?.junit3 === undefined || (junit3 && !heads.has(at - 1))) heads.set(at, match);
  }
  const spans = [...heads].map(([at, match], index, all) => {
    const title = match.groups?.name ? "" : titleAt(at);
    const end = endOfBlock(code, match.groups?.name ? at : match.index, all[index + 1]?.[1].index);
    const body = bare.slice(at + title.length, end).replace(/\s+/g, " ");
    const owner = ownerOf(match)?.[0] ?? "";
    const test: Test = {
      file,
      line: lineAt(at - 1),
      name: match.groups?.name ?? (title.slice(1, -1) || body.trim().slice(0, 80)),
      body,
      conventional: language.collected.test(file) && !/^class (?!Test)\w+(?:\(\))?:/.test(owner),
    };
    return { start: match.index, at, end, test };
  });
  const starts = spans.map((span) => span.start);

  const marks = Object.entries(language.marks).flatMap(([kind, patterns]) =>
    matchAll(code, patterns).map((match): Mark => {
      const mark = { file, line: lineAt(match.index), kind: kind as WeakeningKind, text: match[0].replace(/: *$/, "") };
      const ahead = code.slice(match.index, match.index + LONGEST_BODY);
      const index = countBelow(starts, match.index + 1);
      const next = spans[index]?.test;
      const nearby = spans.slice(Math.max(0, index - 20), index + 1);
      if (/^(?:@|#\[)/.test(ahead)) {
        const subject = DEFINITION.exec(ahead)?.[1] ?? "";
        return { ...mark, subject, next, test: nearby.slice(-2).findLast(({ test }) => test.name === subject)?.test };
      }
      const test = nearby.findLast(({ start, end }) => start <= match.index && match.index < end)?.test;
      const opening = /describe|suite|context/.test(mark.text) ? /^[^\n"'`]{0,80}(?=["'`])/.exec(ahead) : null;
      const subject = test?.name ?? (opening ? titleAt(match.index + opening[0].length).slice(1, -1) : "");
      return { ...mark, subject, test, next };
    }),
  );
  return { tests: spans.map((span) => span.test), marks };
}

/** Where the block that opens on the line of `at` ends, going by indentation. */
function endOfBlock(code: string, at: number, nextTest = Infinity): number {
  const opening =
    code
      .slice(Math.max(0, at - 300), at)
      .split("\n")
      .at(-1) ?? "";
  const indent = opening.length - opening.trimStart().length;
  const rest = code.slice(at, at + LONGEST_BODY);
  if (nextTest > at && nextTest - at < rest.length && !rest.slice(0, nextTest - at).includes("\n")) return nextTest;
  const dedent = rest.search(new RegExp(String.raw`\n[ \t]{0,${indent}}(?:[^\s)\]{}]|\}(?!,))`));
  return at + (dedent < 0 ? rest.length : dedent);
}
