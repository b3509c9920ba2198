// Counts the tests that a command ran, from its output, green or red.
import { printable } from "../../system/rules/text.ts";
import { toolReports } from "./read.ts";

/** How Jest, Vitest, Mocha and pytest say that they found nothing. They print no summary then. */
const NO_TESTS = /(?:^|[:=] )(?:No tests found\b|No test files found\b|no tests ran in [\d.]+s)/m;
const UNITTEST = /(?:^|: )Ran (\d+) tests? in [\d.]+s\n.*\n(?:.*\bskipped=(\d+))?/gm;
/** A Go package whose tests were all filtered out reads as one that has none. */
const GO_FILTERED = /ok {2}(\t.*\[no tests to run\])/g;

/** Undefined where no runner that we know spoke. Skipped tests do not count. `go test` without -v counts packages. */
export function testsRan(output: string): number | undefined {
  const counts = toolReports(output.replace(GO_FILTERED, "?   $1")).flatMap(({ ran }) => ran ?? []);
  const plain = printable(output);
  for (const [, total, skipped = 0] of plain.matchAll(UNITTEST)) counts.push(Number(total) - Number(skipped));
  if (NO_TESTS.test(plain)) counts.push(0);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}
