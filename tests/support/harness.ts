// uvu, with its silent passes closed. A test file imports `test` from here and calls nothing else:
// there is no `run` to forget, and no `only`, `before` or `after`.
import { suite } from "uvu";

/** Set by `npm run test:long`. */
export const LONG = process.env.TEST_LONG === "1";
const TIMEOUT_MS = LONG ? 3_600_000 : 420_000;
const tests = suite("");
const count = { registered: 0, passed: 0, skipped: 0 };

export function test(title, body) {
  count.registered++;
  if (process.env.TEST_ONLY && !title.includes(process.env.TEST_ONLY)) {
    count.skipped++;
    return;
  }
  tests(title, async () => {
    const timer = setTimeout(() => {
      console.error(`Timed out: ${title}`);
      process.exit(1);
    }, TIMEOUT_MS);
    try {
      await body();
      count.passed++;
    } catch (thrown) {
      // uvu prints only its own assertions well, and drops the remaining tests after anything that is no Error.
      const places = thrown instanceof Error ? (thrown.stack?.match(/\w+_test\.ts:\d+/g) ?? []).join(", ") : "";
      throw Object.assign(new Error(`${String(thrown)}\n${String(thrown?.cause ?? "")}\n${places}`), { stack: "" });
    } finally {
      clearTimeout(timer);
    }
  });
}

/** A test of a case that users seldom meet. `.ci/run` leaves these out on a small machine, and they count as skipped. */
export function rare(title, body) {
  if (process.env.TEST_RARE !== "0") return test(title, body);
  count.registered++;
  count.skipped++;
}

/** A test that needs a program which is not installed. It is reported, never counted as passed. */
export function skip(title, why) {
  count.registered++;
  count.skipped++;
  console.log(`SKIP ${title}: ${why}`);
}

process.once("beforeExit", () => tests.run());
process.on("exit", () => {
  const failed = count.registered - count.passed - count.skipped;
  console.log(`RESULT ${count.passed} ${failed} ${count.skipped}`);
  if (failed > 0 || count.registered === 0) process.exitCode = 1;
});
