// The `early-check` probe: a step's Check that passes before any work, or selects no test, shows nothing of the step.
import type { Step } from "../../../../schema/ledger.ts";
import type { Probe } from "../../../../schema/probes.ts";
import { gatesOf, STEP_CHECK } from "../../ledger/rules/settings.ts";
import { type OpenPlan, update } from "../../ledger/store.ts";
import { say } from "../../system/cli.ts";
import type { JudgedGate } from "../rules/probe_gates.ts";
import { probeLine } from "../rules/probe_verdict.ts";
import { runCommand } from "../site.ts";

/** `start` is a quick verb, and a host gives it two minutes. */
const MAX_SECONDS = 60;

/** For a step on which nobody has worked yet. Answers whether the Check ran, and so may have written files. */
export async function probeEarlyCheck(work: OpenPlan, step: Step): Promise<boolean> {
  const check = gatesOf(work.ledger, step).find(({ name }) => name === STEP_CHECK);
  // A reopened step's earlier commit is work, and may well pass the Check.
  if (!check || work.ledger.probes === "off" || step.earlierCommits?.length) return false;
  const { red, ran } = await runCommand(work, { ...check, timeout: Math.min(check.timeout, MAX_SECONDS) });
  if (red?.why.startsWith("timed out")) say(`early-check: not measured, since the Check ${red.why}`);
  if (red) return true;

  const ranNoTest = ran === 0;
  const message = ranNoTest
    ? "the step's Check passed before any work, by selecting no test"
    : "the step's Check passed before any work, so its passing later does not show that the step is done";
  const probe: Probe = { kind: "early-check", message, check: { command: check.command, ranNoTest } };
  await update(work, () => (step.probes = [probe]));
  say(`Warning: ${probeLine(probe)}`);
  return true;
}

/** What still holds of the Check, now that it has run on the step's work. */
export function checkFacts(step: Step, check: JudgedGate | undefined): Probe[] {
  if (check?.result.ran === 0) {
    const facts = { command: check.command, ranNoTest: true };
    return [{ kind: "early-check", message: "the step's Check selects no test", check: facts }];
  }
  // `go test -run TestNew` passes until that test is written. Once it selects a test, it is a good Check.
  const selectsTests = check?.result.ran !== undefined;
  const holds = (early: NonNullable<Probe["check"]>): boolean =>
    early.command === step.check && !(early.ranNoTest && selectsTests);
  return (step.probes ?? []).filter((probe) => probe.check && holds(probe.check));
}
