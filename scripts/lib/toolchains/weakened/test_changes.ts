// Names the tests that a change deletes or hides from the runner, and the marks that it adds.
import { posix } from "node:path";
import { clip, plural } from "../../system/rules/text.ts";
import { type Change, type FileTree, groupBy, pairOff, type Suspect } from "./finding.ts";
import type { Reach } from "./follow.ts";
import { blankOut, languageOf, matchAll } from "./languages.ts";
import { isEmptied, pairTests } from "./pairing.ts";
import { type Mark, readTests, type Test } from "./test_file.ts";

const TOPIC = ["test", "tests", "spec", "specs", "case", "cases", "suite"];
const MARKED = { skip: "is skipped", only: "runs alone", "expected-failure": "is expected to fail" };
const quoted = (name: string): string => `"${clip(name, 100)}"`;

export function testChanges(changes: Change[], tree: FileTree, reach: { before: Reach; after: Reach }): Suspect[] {
  const before = changes.map((change) => readTests(change.file, change.before));
  const after = changes.map((change) => readTests(change.file, change.after));
  const oldTests = before.flatMap((file) => file.tests);
  const newTests = after.flatMap((file) => file.tests);
  const pairs = pairTests(oldTests, newTests);

  // A test may become a row in a table of cases. Its title then appears as a string that was not there before.
  const strings = (side: "before" | "after") =>
    groupBy(
      changes
        .filter((_, index) => (side === "before" ? before : after)[index]?.tests.length)
        .flatMap((change) => tableStrings(change.file, change[side])),
      (text) => text,
    );
  const oldRows = strings("before");
  const newRows = strings("after");
  const isTableRow = ({ name }: Test): boolean =>
    name.includes(" ") && (newRows.get(name)?.length ?? 0) > (oldRows.get(name)?.length ?? 0);
  const fate = (old: Test): string | undefined => {
    const test = pairs.get(old);
    if (!test) return isTableRow(old) ? undefined : "deleted";
    if (isEmptied(old, test)) return "emptied";
    if (isCollected(old, test, reach)) return undefined;
    return test.file === old.file ? "no longer collected" : `moved to ${test.file}, which the runner does not collect`;
  };
  const deleted = before.flatMap(({ tests }, index) => {
    const file = changes[index]?.file ?? "";
    const lost = tests.filter(fate);
    const [first] = lost;
    if (!first) return [];
    if (!tree.files.has(file)) {
      const names = lost.map((test) => test.name);
      const subject = lost.length === 1 ? `test ${quoted(first.name)}` : `${plural(lost.length, "test")}`;
      const message = `${subject} ${pairs.has(first) ? fate(first) : "deleted, or moved where no runner looks"}`;
      return [
        { ...deletion(first, message), identity: names.sort(), names: names.length > 1 ? [] : names, topic: undefined },
      ];
    }
    return lost.map((test) => deletion(test, `test ${quoted(test.name)} ${fate(test)}`));
  });

  const marks = addedMarks(
    before.flatMap((file) => file.marks),
    after.flatMap((file) => file.marks),
    pairs,
  );
  return [...deleted, ...droppedModules(changes, tree), ...marks.map(marking)];
}

/** The strings that open a row: `["title", …]` or `{ name: "title", … }`. */
function tableStrings(file: string, text: string): string[] {
  const language = languageOf(file);
  const rows = language
    ? matchAll(blankOut(text, language).bare, [/(?:[[{]|\b(?:name|title|desc\w*):)\s{0,99}(["'])(.{1,200}?)\1/])
    : [];
  return rows.map((match) => match[2] ?? "");
}

function deletion({ file, line, name }: Pick<Test, "file" | "line" | "name">, message: string): Suspect {
  return { kind: "deleted-test", file, line, message, identity: name, names: [name], topic: TOPIC };
}

function marking({ kind, file, line, subject, text, test }: Mark): Suspect {
  const effect = MARKED[kind as keyof typeof MARKED];
  const what = subject ? `${test ? "test " : ""}${quoted(subject)} ${effect}` : `${kind} mark added`;
  const message = `${what} (${text.replace(/^#\[(.*\w)$/, "#[$1]")})`;
  return { kind, file, line, message, identity: [subject, text], names: [subject], topic: subject ? TOPIC : undefined };
}

function isCollected(old: Test, test: Test, reach: { before: Reach; after: Reach }): boolean {
  if (old.file === test.file) return test.conventional || !old.conventional;
  const isNamed = (file: string, { testPaths }: Reach): boolean =>
    testPaths.some((glob) => globPattern(glob).test(file));
  if (isNamed(old.file, reach.before) && !isNamed(test.file, reach.after)) return false;
  // These take every file of their folder, whatever its name.
  const takesFolder = ["mocha", "ava", "tap", "node", "gradle", "gradlew"].some((tool) => reach.after.tools.has(tool));
  return (
    test.conventional || !old.conventional || (takesFolder && /(?:^|\/)test\/.*\.(?:[cm]?[jt]s|java)$/.test(test.file))
  );
}

/** Matches the paths that a glob or a folder covers. */
function globPattern(glob: string): RegExp {
  const meaning: Record<string, string> = {
    "**/": "(?:.*/)?",
    "**": ".*",
    "*": "[^/]*",
    "{": "(?:",
    "}": ")",
    ",": "|",
  };
  const isPlain = /^(?:[^{}]|\{[^{}]*\})*$/.test(glob) && glob.split("*").length < 7;
  const source = glob.replace(/\/$/, "").replace(/\*\*\/?|[^\w/]/g, (sign) => meaning[sign] ?? `\\${sign}`);
  return new RegExp(isPlain && glob !== "." ? `^(?:${source})(?:/|$)` : "^");
}

function addedMarks(before: Mark[], after: Mark[], pairs: Map<Test, Test>): Mark[] {
  const existing = new Set(pairs.values());
  const oldFiles = new Set([...pairs].map(([, test]) => test.file));
  const follow = (test?: Test): Test | undefined => test && (pairs.get(test) ?? test);
  const lost = new Set(before.map((mark): Mark => ({ ...mark, test: follow(mark.test), next: follow(mark.next) })));
  const fresh = new Set(after);
  const place = (test?: Test): string => (test ? `${test.file}:${test.line}:${test.name}` : "");
  // One spelling may replace another, but a conditional skip may not become a plain one.
  const sort = (mark: Mark): string => `${mark.kind} ${/if|unless|assume|On|cfg_attr|import/i.test(mark.text)}`;
  pairOff(lost, fresh, (mark) => mark.test && `${sort(mark)} ${place(mark.test)}`);
  pairOff(lost, fresh, (mark) => (mark.test ? undefined : `${sort(mark)} ${mark.file} ${mark.subject}`));
  pairOff(lost, fresh, (mark) => (mark.test ? undefined : `${sort(mark)} ${place(mark.next)}`));
  pairOff(lost, fresh, (mark) => (mark.test || !mark.subject ? undefined : `${sort(mark)} ${mark.subject}`));
  // On a new test these two are how one asserts a panic, or writes for one platform.
  return [...fresh].filter((mark) => {
    if (/should_panic|^expected/.test(mark.text)) return mark.test && existing.has(mark.test);
    return !mark.text.startsWith("//go:build") || oldFiles.has(mark.file);
  });
}

/** Rust compiles a file of tests only while a `mod` line names it. */
function droppedModules(changes: Change[], tree: FileTree): Suspect[] {
  const modules = (side: "before" | "after") =>
    changes.flatMap(({ file, [side]: text }) => {
      const language = languageOf(file);
      if (!language || !file.endsWith(".rs")) return [];
      const lines = matchAll(blankOut(text, language).code, [/\bmod (\w+);/]);
      return lines.map((match) => ({ file, text, at: match.index, name: match[1] ?? "" }));
    });
  const kept = groupBy(modules("after"), ({ file, name }) => `${posix.dirname(file)}/${name}`);
  return modules("before").flatMap(({ file, text, at, name }) => {
    const homes = [posix.dirname(file), file.slice(0, -3)].flatMap((dir) =>
      [`${name}.rs`, `${name}/mod.rs`].map((end) => posix.join(dir, end)),
    );
    if (kept.has(`${posix.dirname(file)}/${name}`)) return [];
    if (!homes.some((home) => readTests(home, tree.read(home)).tests.length > 0)) return [];
    const line = text.slice(0, at).split("\n").length;
    return [deletion({ file, line, name }, `the tests of module ${quoted(name)} are no longer compiled`)];
  });
}
