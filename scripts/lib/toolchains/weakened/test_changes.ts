// Names the tests that a change deletes or hides from the runner.
import { posix } from "node:path";
import picomatch from "picomatch";
import { plural } from "../../system/rules/text.ts";
import { groupBy } from "../collections.ts";
import type { ProjectFiles } from "../project_files.ts";
import { type FileChange, quotedName, type Sides, type Suspect, WORDS_FOR_TEST } from "./finding.ts";
import { blankOut, languageOf, matchAll } from "./languages.ts";
import { addedMarks } from "./marks.ts";
import { isEmptied, pairTests } from "./pairing.ts";
import type { Reach } from "./reach.ts";
import { readTests, type Test } from "./test_file.ts";

export function testChanges(changes: FileChange[], tree: ProjectFiles, reach: Sides<Reach>): Suspect[] {
  const before = changes.map((change) => readTests(change.file, change.before));
  const after = changes.map((change) => readTests(change.file, change.after));
  const oldTests = before.flatMap((file) => file.tests);
  const newTests = after.flatMap((file) => file.tests);
  const pairs = pairTests(oldTests, newTests);

  // A test may become a row in a table of cases. Its title then appears as a string that was not there before.
  const oldRows = tableRows(changes, "before", oldTests);
  const newRows = tableRows(changes, "after", newTests);
  const isTableRow = ({ name }: Test): boolean =>
    name.includes(" ") && (newRows.get(name)?.length ?? 0) > (oldRows.get(name)?.length ?? 0);
  /** How a test was lost, or undefined if it still runs. */
  const lossOf = (old: Test): string | undefined => {
    const test = pairs.get(old);
    if (!test) return isTableRow(old) ? undefined : "deleted";
    if (isEmptied(old, test)) return "emptied";
    if (isCollected(old, test, reach)) return undefined;
    return test.file === old.file ? "no longer collected" : `moved to ${test.file}, which the runner does not collect`;
  };
  const deleted = before.flatMap(({ tests }) => {
    const lost = tests.filter(lossOf);
    const [first] = lost;
    if (!first) return [];
    if (tree.has(first.file)) {
      return lost.map((test) => deletion(test, `test ${quotedName(test.name)} ${lossOf(test)}`));
    }
    return [deletedFile(lost, pairs.has(first) ? lossOf(first)! : "deleted, or moved where no runner looks")];
  });

  const oldMarks = before.flatMap((file) => file.marks);
  const newMarks = after.flatMap((file) => file.marks);
  return [...deleted, ...droppedModules(changes, tree), ...addedMarks(oldMarks, newMarks, pairs)];
}

/** All the tests of a file that is gone, as one entry. */
function deletedFile(lost: Test[], loss: string): Suspect {
  const first = lost[0]!;
  const subject = lost.length === 1 ? `test ${quotedName(first.name)}` : plural(lost.length, "test");
  const names = lost.map((test) => test.name).sort();
  return {
    ...deletion(first, `${subject} ${loss}`),
    identity: names,
    names: lost.length === 1 ? names : [],
    topic: undefined,
  };
}

/** Each string that opens a row in the files of `tests`, with all its occurrences. */
function tableRows(changes: FileChange[], side: keyof Sides<string>, tests: Test[]): Map<unknown, string[]> {
  const testFiles = new Set(tests.map(({ file }) => file));
  const strings = changes.flatMap((change) =>
    testFiles.has(change.file) ? tableStrings(change.file, change[side]) : [],
  );
  return groupBy(strings, (text) => text);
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
  return { kind: "deleted-test", file, line, message, identity: name, names: [name], topic: WORDS_FOR_TEST };
}

function isCollected(old: Test, test: Test, reach: Sides<Reach>): boolean {
  if (old.file === test.file) return test.conventional || !old.conventional;
  const isNamed = (file: string, { testPaths }: Reach): boolean => testPaths.some((glob) => covers(glob, file));
  if (isNamed(old.file, reach.before) && !isNamed(test.file, reach.after)) return false;
  // These take every file of their folder, whatever its name.
  const takesFolder = ["mocha", "ava", "tap", "node", "gradle", "gradlew"].some((tool) => reach.after.tools.has(tool));
  return (
    test.conventional || !old.conventional || (takesFolder && /(?:^|\/)test\/.*\.(?:[cm]?[jt]s|java)$/.test(test.file))
  );
}

/** Whether a glob or a folder takes in the file. A glob that would be slow to match takes in every file. */
function covers(glob: string, file: string): boolean {
  if (glob === "." || glob.length > 500 || glob.split("*").length > 6) return true;
  return `${file}/`.startsWith(`${glob}/`) || picomatch.isMatch(file, [glob, `${glob}/**`], { dot: true });
}

/** Rust compiles a file of tests only while a `mod` line names it. */
function droppedModules(changes: FileChange[], tree: ProjectFiles): Suspect[] {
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
    if (!homes.some((home) => readTests(home, tree.read(home) ?? "").tests.length > 0)) return [];
    const line = text.slice(0, at).split("\n").length;
    return [deletion({ file, line, name }, `the tests of module ${quotedName(name)} are no longer compiled`)];
  });
}
