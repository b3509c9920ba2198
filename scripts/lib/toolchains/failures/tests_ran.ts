// What a test runner's output says in sum, green or red: how many tests ran, and whether any failed.
import { printable } from "../../system/rules/text.ts";
import { toolReports } from "./read.ts";

/** How Jest, Vitest, Mocha and pytest say that they found nothing. They print no summary then. */
const NO_TESTS = /(?:^|[:=] )(?:No tests found\b|No test files found\b|no tests ran in [\d.]+s)/m;
const UNITTEST = /(?:^|: )Ran (\d+) tests? in [\d.]+s\n.*\n(?:.*\bskipped=(\d+))?/gm;
/** A Go package whose tests were all filtered out reads as one that has none. */
const GO_FILTERED = /ok {2}(\t.*\[no tests to run\])/g;
const CARGO_BINARY = /^ +(?:Running .*\(.*\bdeps\/.*\)|Doc-tests \S+)$/gm;

/** By runner: a summary that counts a failure. */
const FAILED_SUMMARIES = {
  node: /[#ℹ] fail [1-9]\d*$/,
  vitest: / +(?:Test Files|Tests) {2}[1-9]\d* failed\b/,
  jest: /(?:Test Suites|Tests): +[1-9]\d* failed\b/,
  mocha: / {2}[1-9]\d* failing$/,
  pytest: /(?:=+ )?(?:\d+ [a-z]+, )*[1-9]\d* (?:failed|errors?)\b.* in [\d.]+s\b/,
  unittest: /FAILED \((?:failures|errors)=/,
  go: /FAIL\t\S+[\t ][\d[]/,
  cargo: /test result: FAILED\./,
};
/** What a workspace runner puts before each line, such as `packages/a test: `. */
const LABEL = /(?:[\w@./:-]+(?: [\w:-]+)?: )?/;
const FAILED_SUMMARY = new RegExp(
  Object.values(FAILED_SUMMARIES)
    .map(({ source }) => `^${LABEL.source}${source}.*`)
    .join("|"),
  "m",
);

/**
 * For a command that exited 0: the line in which its runner counts failures, as under `jest | tee log` in a package script.
 * A line such as `! npm test` asks for failures, so there they say nothing against it.
 */
export function failedSummary(command: string, output: string): string | undefined {
  return /(?:^|[\s;&|(])! /.test(command) ? undefined : FAILED_SUMMARY.exec(printable(output))?.[0].trim();
}

/**
 * Undefined where no runner that we know spoke, or a zero is in doubt. Skipped tests do not count. `go test` without -v
 * counts packages.
 */
export function testsRan(output: string): number | undefined {
  const counts = toolReports(output.replace(GO_FILTERED, "?   $1")).flatMap(({ ran }) => ran ?? []);
  const plain = printable(output);
  const ofUnittest = [...plain.matchAll(UNITTEST)].map(([, total, skipped]) => ({
    total: Number(total),
    skipped: Number(skipped ?? 0),
  }));
  counts.push(...ofUnittest.map(({ total, skipped }) => Math.max(0, total - skipped)));
  if (NO_TESTS.test(plain)) counts.push(0);
  const sum = counts.reduce((all, count) => all + count, 0);
  if (sum > 0) return sum;

  // unittest's skips include classes and subtests, which its total does not. A Cargo test with its own harness has no count.
  const isInDoubt =
    ofUnittest.some(({ total }) => total > 0) || (plain.match(CARGO_BINARY)?.length ?? 0) > counts.length;
  return counts.length === 0 || isInDoubt ? undefined : 0;
}
