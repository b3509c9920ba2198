// Finds what became of each test: it may keep its name, move to another file, or be renamed and edited a little.
import { groupBy, pairOff } from "../collections.ts";
import type { Test } from "./test_file.ts";

type Bag = Map<string, number>;

// Words that unrelated tests share.
const SHARED_WORDS = String.raw`assert\w* expect must_\w+ require should to(?:[A-Z]\w*)? eql? is ok t testing self
  (?:strict|deep|deepStrict)?equal async await function const let var new do end if return throws Exception
  Errorf? Fatalf? got want test it`;
const BOILERPLATE = new RegExp(`^(?:${SHARED_WORDS.split(/\s+/).join("|")})$`, "i");
const MAX_COMPARISONS = 100_000;

/** Maps each old test that lives on to the test that it became. */
export function pairTests(before: Test[], after: Test[]): Map<Test, Test> {
  const lost = new Set(before);
  const fresh = new Set(after);
  const pairs = new Map([
    ...pairOff(lost, fresh, (test) => `${test.file}\0${test.name}\0${test.body}`),
    ...pairOff(lost, fresh, (test) => `${test.name}\0${test.body}`),
    ...pairOff(lost, fresh, (test) => `${test.file}\0${test.name}`),
    ...pairOff(lost, fresh, (test) => test.body),
  ]);
  const bags = new Map([...lost, ...fresh].map((test) => [test, { body: bodyWords(test), name: nameWords(test) }]));
  // In a very large change only tests with the same name or file are compared.
  const byName = groupBy(fresh, (test) => test.name);
  const byFile = groupBy(fresh, (test) => test.file);
  const share = Math.ceil(MAX_COMPARISONS / lost.size);
  const rivals = (test: Test): Test[] =>
    fresh.size <= share
      ? [...fresh]
      : [byName.get(test.name), byFile.get(test.file)].flatMap((group) => group?.slice(0, share) ?? []);

  const scored = [...lost].flatMap((old) =>
    rivals(old).flatMap((test) => {
      const a = bags.get(old);
      const b = bags.get(test);
      if (!a || !b) return [];
      const body = likeness(a.body, b.body);
      const name = likeness(a.name, b.name);
      const alike = body >= 0.6 || (body >= 0.4 && name >= 0.6) || (body >= 0.2 && name === 1);
      return alike ? [{ old, test, score: body + name / 2 }] : [];
    }),
  );
  for (const { old, test } of scored.sort((a, b) => b.score - a.score)) {
    if (!pairs.has(old) && fresh.delete(test)) pairs.set(old, test);
  }
  return pairs;
}

/** True where nothing is left of a body that had statements. */
export function isEmptied(old: Test, test: Test): boolean {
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
