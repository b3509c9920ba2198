// Names the marks that a change adds to skip a test, single it out or expect it to fail.
import { pairOff } from "../collections.ts";
import { quotedName, type Suspect, WORDS_FOR_TEST } from "./finding.ts";
import type { Mark, Test } from "./test_file.ts";

const MARKED = { skip: "is skipped", only: "runs alone", "expected-failure": "is expected to fail" };

/** `pairs` maps each old test to the test that it became. A mark may move with its test. */
export function addedMarks(before: Mark[], after: Mark[], pairs: Map<Test, Test>): Suspect[] {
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
  return {
    kind,
    file,
    line,
    message,
    identity: [subject, text],
    names: [subject],
    topic: subject ? WORDS_FOR_TEST : undefined,
  };
}
