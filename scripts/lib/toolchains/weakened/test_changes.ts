// Names the tests that a change deletes, empties or may hide from the runner, and the marks that it adds to skip a test,
// single it out or expect it to fail.
import { posix } from "node:path";
import { clip, plural } from "../../system/rules/text.ts";
import { groupBy, pairOff } from "../collections.ts";
import type { ProjectFiles } from "../project_files.ts";
import type { FileChange, Suspect } from "./finding.ts";
import { blankOut, languageOf, matchAll } from "./languages.ts";
import { type Mark, readTests, type Test } from "./test_file.ts";

const MARKED = { skip: "is skipped", only: "runs alone", "expected-failure": "is expected to fail" };
/** Languages whose runners are usually given folders or globs, which a moved file may have left. */
const FOUND_BY_PATH = /\.(?:[cm]?[jt]sx?|py|rb)$/;

export function testChanges(changes: FileChange[], tree: ProjectFiles): Suspect[] {
  const before = changes.map((change) => readTests(change.file, change.before));
  const after = changes.map((change) => readTests(change.file, change.after));
  const oldTests = before.flatMap((file) => file.tests);
  const newTests = after.flatMap((file) => file.tests);
  const pairs = pairTests(oldTests, newTests);

  const deleted = before.flatMap(({ tests }) => {
    const lost = tests.filter((test) => lossOf(test, pairs.get(test)));
    const [first] = lost;
    if (!first) return [];
    const suspects = tree.has(first.file)
      ? lost.map((test) => deletion(test, `test ${quotedName(test.name)} ${lossOf(test, pairs.get(test))}`))
      : [deletedFile(lost, lossOf(first, pairs.get(first))!)];
    const hasMoved = lost.some((test) => (pairs.get(test) ?? test).file !== test.file);
    return suspects.map((suspect) => ({ ...suspect, isCoarse: hasMoved }));
  });

  const oldMarks = before.flatMap((file) => file.marks);
  const newMarks = after.flatMap((file) => file.marks);
  return [...deleted, ...droppedModules(changes, tree), ...addedMarks(oldMarks, newMarks, pairs)];
}

/** How a test may have been lost, given the one that it became. Undefined if it still runs. */
function lossOf(old: Test, test: Test | undefined): string | undefined {
  if (!test) return "deleted";
  if (isEmptied(old, test)) return "emptied";
  const lostItsName = old.conventional && !test.conventional;
  if (test.file === old.file) return lostItsName ? "no longer collected" : undefined;
  const leftItsFolder = FOUND_BY_PATH.test(old.file) && posix.dirname(test.file) !== posix.dirname(old.file);
  return lostItsName || leftItsFolder ? `moved to ${test.file}` : undefined;
}

/** All the tests of a file that is gone, as one entry. */
function deletedFile(lost: Test[], loss: string): Suspect {
  const first = lost[0]!;
  const subject = lost.length === 1 ? `test ${quotedName(first.name)}` : plural(lost.length, "test");
  return { ...deletion(first, `${subject} ${loss}`), identity: lost.map((test) => test.name).sort() };
}

function deletion({ file, line, name }: Pick<Test, "file" | "line" | "name">, message: string): Suspect {
  return { kind: "deleted-test", file, line, message, name, identity: name };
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

/** `pairs` maps each old test to the test that it became. A mark may move with its test. */
function addedMarks(before: Mark[], after: Mark[], pairs: Map<Test, Test>): Suspect[] {
  const existing = new Set(pairs.values());
  const oldFiles = new Set([...pairs].map(([, test]) => test.file));
  const successor = (test?: Test): Test | undefined => test && (pairs.get(test) ?? test);
  const lost = new Set(
    before.map((mark): Mark => ({ ...mark, test: successor(mark.test), next: successor(mark.next) })),
  );
  const fresh = new Set(after);
  const place = (test?: Test): string => (test ? `${test.file}:${test.line}:${test.name}` : "");
  // One spelling may replace another, but a conditional skip may not become a plain one.
  const effect = (mark: Mark): string => `${mark.kind} ${/if|unless|assume|On|cfg_attr|import/i.test(mark.text)}`;
  pairOff(lost, fresh, (mark) => mark.test && `${effect(mark)} ${place(mark.test)}`);
  pairOff(lost, fresh, (mark) => (mark.test ? undefined : `${effect(mark)} ${mark.file} ${mark.subject}`));
  pairOff(lost, fresh, (mark) => (mark.test ? undefined : `${effect(mark)} ${place(mark.next)}`));
  pairOff(lost, fresh, (mark) => (mark.test || !mark.subject ? undefined : `${effect(mark)} ${mark.subject}`));
  // On a new test these two are how one asserts a panic, or writes for one platform.
  const added = [...fresh].filter((mark) => {
    if (/should_panic|^expected/.test(mark.text)) return mark.test && existing.has(mark.test);
    return !mark.text.startsWith("//go:build") || oldFiles.has(mark.file);
  });
  return added.map(marking);
}

function marking({ kind, file, line, subject, text, test }: Mark): Suspect {
  const effect = MARKED[kind as keyof typeof MARKED];
  const marked = test ? `test ${quotedName(subject)}` : quotedName(subject);
  const what = subject ? `${marked} ${effect}` : `${kind} mark added`;
  const message = `${what} (${text.replace(/^#\[(.*\w)$/, "#[$1]")})`;
  return { kind, file, line, message, name: subject, identity: [subject, text] };
}

function quotedName(name: string): string {
  return `"${clip(name, 100)}"`;
}

// Below: what became of each test. It may keep its name, move to another file, or be renamed and edited a little.

type Bag = Map<string, number>;

// Words that unrelated tests share.
const SHARED_WORDS = String.raw`assert\w* expect must_\w+ require should to(?:[A-Z]\w*)? eql? is ok t testing self
  (?:strict|deep|deepStrict)?equal async await function const let var new do end if return throws Exception
  Errorf? Fatalf? got want test it`;
const BOILERPLATE = new RegExp(`^(?:${SHARED_WORDS.split(/\s+/).join("|")})$`, "i");
const MAX_COMPARISONS = 100_000;

/** Maps each old test that lives on to the test that it became. */
function pairTests(before: Test[], after: Test[]): Map<Test, Test> {
  const lost = new Set(before);
  const fresh = new Set(after);
  const pairs = new Map([
    ...pairOff(lost, fresh, (test) => `${test.file}\0${test.name}\0${test.body}`),
    ...pairOff(lost, fresh, (test) => `${test.name}\0${test.body}`),
    ...pairOff(lost, fresh, (test) => `${test.file}\0${test.name}`),
    ...pairOff(lost, fresh, (test) => test.body),
  ]);
  // In a very large change, what is left goes to the run.
  if (lost.size * fresh.size > MAX_COMPARISONS) return pairs;
  const [olds, news] = [lost, fresh].map((tests) =>
    [...tests].map((test) => ({ test, body: bodyWords(test), name: nameWords(test) })),
  );
  const scored = olds!.flatMap((a) =>
    news!.flatMap((b) => {
      const body = likeness(a.body, b.body);
      const name = likeness(a.name, b.name);
      const alike = body >= 0.6 || (body >= 0.4 && name >= 0.6) || (body >= 0.2 && name === 1);
      return alike ? [{ old: a.test, test: b.test, score: body + name / 2 }] : [];
    }),
  );
  for (const { old, test } of scored.sort((a, b) => b.score - a.score)) {
    if (!pairs.has(old) && fresh.delete(test)) pairs.set(old, test);
  }
  return pairs;
}

/** True where nothing is left of a body that had statements. */
function isEmptied(old: Test, test: Test): boolean {
  const isEmpty = ({ body }: Test): boolean =>
    /^(?:\W|async|function|do|end|pass|self|None|t \*testing\.T|t|throws \w+)*$/.test(body.slice(0, 200));
  return isEmpty(test) && !isEmpty(old);
}

function bodyWords(test: Test): Bag {
  const words = (test.body.match(/[\p{L}\p{N}_]+/gu) ?? []).filter((word) => !BOILERPLATE.test(word));
  return new Map(words.map((word) => [word, /^\d/.test(word) ? 0.25 : 1]));
}

function nameWords(test: Test): Bag {
  const words = test.name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return new Map((words.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => word !== "test").map((word) => [word, 1]));
}

/** Dice's coefficient: 1 for the same words, 0 for none in common. */
function likeness(a: Bag, b: Bag): number {
  let shared = 0;
  let total = 0;
  for (const [word, weight] of a) {
    total += weight;
    if (b.has(word)) shared += weight;
  }
  for (const weight of b.values()) total += weight;
  return total === 0 ? 0 : (2 * shared) / total;
}
