// The `changed-test` probe: runs the tests, as they were before the step, on the new code.
import type { ProbeResults } from "../../../../schema/probes.ts";
import { allowedFailures } from "../../ledger/rules/baseline.ts";
import { git } from "../../system/git.ts";
import { listed } from "../../system/rules/text.ts";
import { compare } from "../../toolchains/failures/compare.ts";
import { found, NOTHING_FOUND, notMeasured } from "../rules/probe_verdict.ts";
import { perhapsOfProduct } from "./changes.ts";
import { type Outcome, type Probing, runAltered, whyRedProvesNothing } from "./test_runs.ts";

/** Each becomes a trailer. */
const MAX_KEPT_TESTS = 50;

export async function probeChangedTests(probing: Probing, from: string, paths: string[]): Promise<ProbeResults> {
  const { worse, failing } = await runRestored(probing, from, paths);
  if (failing.length === 0) return withoutNamedFailure(worse);
  const doubt = await whyRedProvesNothing(probing);
  if (doubt) return notMeasured("changed-test", doubt);

  // Putting back a part of the product breaks tests by itself, so a test must also fail with such files left new.
  const doubtful = await perhapsOfProduct(probing.work.root, from, probing.tree, paths);
  const certain = paths.filter((path) => !doubtful.includes(path));
  const again = doubtful.length > 0 ? (await runRestored(probing, from, certain)).failing : failing;
  const tests = failing.filter((test) => again.includes(test));
  if (tests.length === 0) {
    const why = `the old tests fail only with the old ${listed(doubtful, 5)}, which may be part of the product`;
    return notMeasured("changed-test", why);
  }
  const message = `these tests, as they were before the step, fail on the new code: ${listed(tests)}`;
  return found({ kind: "changed-test", message, tests: tests.slice(0, MAX_KEPT_TESTS) });
}

/** `paths` go back to what they are in `from`; those that it lacks are removed. */
async function runRestored(
  probing: Probing,
  from: string,
  paths: string[],
): Promise<{ worse: Outcome["worse"]; failing: string[] }> {
  if (paths.length === 0) return { worse: [], failing: [] };
  const restore = (folder: string): Promise<string> =>
    git(folder, {
      input: paths.join("\0"),
    })`--literal-pathspecs restore --source=${from} --pathspec-from-file=- --pathspec-file-nul`;
  const { worse } = await runAltered(probing, { paths, apply: restore });
  return { worse, failing: [...new Set(worse.flatMap((run) => newlyFailing(probing, run)))] };
}

/** Only what a test runner names counts, and only if it did not fail before the step too. */
function newlyFailing({ work }: Probing, { gate, red }: Outcome["worse"][number]): string[] {
  if (red.reading.ran === undefined) return [];
  const before = allowedFailures(work.ledger, gate.name);
  const failures = before ? compare(before, red.reading).fresh : red.reading.failures;
  return failures.map(({ id }) => id.replace(/^FAILED /, ""));
}

function withoutNamedFailure(worse: Outcome["worse"]): ProbeResults {
  // The old tests do not cover the new code, so they are expected to miss a coverage threshold.
  const unexplained = worse.find(({ red }) => red.reading.unreadableReason?.startsWith("coverage") === false);
  if (!unexplained) return NOTHING_FOUND;
  const { gate, red, log } = unexplained;
  return notMeasured(
    "changed-test",
    `on the old tests gate ${gate.name} is red (${red.why}), but names no failing test. Log: ${log}`,
  );
}
