// Reads the tests of one source file, and the marks that skip them, single them out or expect them to fail.
import { countBelow, lineFinder } from "../collections.ts";
import { THIRD_PARTY } from "../project_files.ts";
import type { FileChange, WeakeningKind } from "./finding.ts";
import { blankOut, type Language, languageOf, matchAll } from "./languages.ts";

export interface Test {
  file: string;
  line: number;
  lastLine: number;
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
/** A line that says nothing of what a test does: brackets, a comment, or the head of a group of tests. */
const SCAFFOLD = /^[\s)\]};]*$|^\s*(?:end\s*$|\/\/ |# |describe\(|class Test)/;
const HOLLOW_STRING = /^(["'`]) *\1/;
const DEFINITION = /\b(?:def|fn|void|class|mod) (\w+)/;

/** A file's text in the two forms that `blankOut` gives. */
interface Source {
  file: string;
  language: Language;
  bare: string;
  code: string;
  lineAt: (offset: number) => number;
}

/** A test, and the offsets at which it starts and ends. */
interface PlacedTest {
  start: number;
  end: number;
  test: Test;
}

export function readTests(file: string, text: string): { tests: Test[]; marks: Mark[] } {
  const language = languageOf(file);
  if (!language?.home.test(file) || THIRD_PARTY.test(file)) return { tests: [], marks: [] };
  const source = { file, language, ...blankOut(text, language), lineAt: lineFinder(text) };
  const placed = testsIn(source);
  return { tests: placed.map(({ test }) => test), marks: marksIn(source, placed) };
}

/** Whether a file has gained tests, and imports for them, and is otherwise as it was. */
export function onlyAddsTests({ file, before, after }: FileChange): boolean {
  const oldNames = new Set(readTests(file, before).tests.map(({ name }) => name));
  const lines = after.split("\n");
  for (const { name, line, lastLine } of readTests(file, after).tests) {
    if (oldNames.has(name)) continue;
    let first = line - 1;
    while (/^\s*(?:@|#\[)/.test(lines[first - 1] ?? "")) first--;
    lines.fill("", first, lastLine);
  }
  const isImport = (line: string): boolean => /^(?:import|from) |^const .{1,200} = require\([^()]*\);?$/.test(line);
  const imported = (all: string[]): string[] => all.filter(isImport).flatMap((line) => line.match(/[\w./-]+/g) ?? []);
  const rest = (all: string[]): string => all.filter((line) => !isImport(line) && !SCAFFOLD.test(line)).join("\n");
  const old = before.split("\n");
  const stillImported = new Set(imported(lines));
  return rest(old) === rest(lines) && imported(old).every((word) => stillImported.has(word));
}

/** The string that opens at `at`, with its quotes. */
function titleAt({ bare, code }: Source, at: number): string {
  const length = HOLLOW_STRING.exec(code.slice(at, at + 500))?.[0].length ?? 0;
  return bare.slice(at, at + length);
}

/** In Python, a function that gives the top-level class or function in which a match lies. */
function ownerFinder({ file, code }: Source): (match: RegExpExecArray) => RegExpExecArray | undefined {
  const owners = file.endsWith(".py") ? matchAll(code, [/^(?:class|def|async def) .{0,200}/]) : [];
  const starts = owners.map(({ index }) => index);
  return (match) => owners[countBelow(starts, match.index + 1) - 1];
}

function testsIn(source: Source): PlacedTest[] {
  const { file, language, bare, code, lineAt } = source;
  const ownerOf = ownerFinder(source);
  const isJunit3 = /\bextends \w{0,60}Test/.test(code);

  /** By the offset at which each ends. */
  const heads = new Map<number, RegExpExecArray>();
  for (const match of matchAll(code, language.tests)) {
    const at = match.index + match[0].length;
    const owner = ownerOf(match);
    // A Python function inside another is a helper, whatever its name.
    const isHelper = owner && /^(?:async )?def/.test(owner[0]) && owner.index < match.index - "async ".length;
    const counts = match.groups?.junit3 === undefined || (isJunit3 && !heads.has(at - 1));
    if (counts && !isHelper) heads.set(at, match);
  }
  return [...heads].map(([at, match], index, all) => {
    const functionName = match.groups?.name;
    const title = functionName ? "" : titleAt(source, at);
    const end = endOfBlock(code, functionName ? at : match.index, all[index + 1]?.[1].index);
    const body = bare.slice(at + title.length, end).replace(/\s+/g, " ");
    const inPlainClass = /^class (?!Test)\w+(?:\(\))?:/.test(ownerOf(match)?.[0] ?? "");
    const test: Test = {
      file,
      line: lineAt(at - 1),
      lastLine: lineAt(end - 1),
      name: functionName ?? (title.slice(1, -1) || body.trim().slice(0, 80)),
      body,
      conventional: language.collected.test(file) && !inPlainClass,
    };
    return { start: match.index, end, test };
  });
}

function marksIn(source: Source, placed: PlacedTest[]): Mark[] {
  const { file, language, code, lineAt } = source;
  const starts = placed.map(({ start }) => start);
  const readMark = (kind: WeakeningKind, match: RegExpExecArray): Mark => {
    const nextIndex = countBelow(starts, match.index + 1);
    const nearby = placed.slice(Math.max(0, nextIndex - 20), nextIndex + 1);
    const text = match[0].replace(/: *$/, "");
    const mark = { file, line: lineAt(match.index), kind, text, next: placed[nextIndex]?.test };
    const ahead = code.slice(match.index, match.index + LONGEST_BODY);

    // A decorator or an attribute marks the definition after it. Any other mark lies inside its test, or opens a suite.
    if (/^(?:@|#\[)/.test(ahead)) {
      const subject = DEFINITION.exec(ahead)?.[1] ?? "";
      return { ...mark, subject, test: nearby.slice(-2).findLast(({ test }) => test.name === subject)?.test };
    }
    const test = nearby.findLast(({ start, end }) => start <= match.index && match.index < end)?.test;
    const beforeTitle = /describe|suite|context/.test(text) ? /^[^\n"'`]{0,80}(?=["'`])/.exec(ahead) : null;
    const suite = beforeTitle ? titleAt(source, match.index + beforeTitle[0].length).slice(1, -1) : "";
    return { ...mark, subject: test?.name ?? suite, test };
  };
  return Object.entries(language.marks).flatMap(([kind, patterns]) =>
    matchAll(code, patterns).map((match) => readMark(kind as WeakeningKind, match)),
  );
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
