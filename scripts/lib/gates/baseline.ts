// What each gate gives before the plan's own changes: measured at `init`, and again where that no longer applies.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { GateBaseline } from "../../../schema/gates.ts";
import { holdsOurs, PLANS, SCRATCH } from "../ledger/rules/own_files.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { progress, say } from "../system/cli.ts";
import { git, tryGit } from "../system/git.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { plural } from "../system/rules/text.ts";
import { toBaseline } from "../toolchains/failures/compare.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { copyPaths, ignoredIn } from "../worktree/ignored.ts";
import { prepareCheckout } from "./prepare_checkout.ts";
import { type GateRun, runCommand, runGates } from "./run_gates.ts";

function baselineFrom({ command }: Gate, { red }: GateRun): GateBaseline {
  return { command, known: red && toBaseline(red.reading) };
}

/** With `dirty`, a failure may come from uncommitted edits, so it is not recorded; HEAD is measured when needed. */
export async function runBaseline(work: OpenPlan, dirty: boolean): Promise<void> {
  const runs = await runGates(work, gatesOf(work.ledger), true);
  await update(work, ({ baseline }) => {
    for (const [gate, run] of runs) if (!dirty || !run.red) baseline.gates[gate.name] = baselineFrom(gate, run);
  });
  for (const [{ name }, { red, log }] of runs) {
    if (!red) say(`Baseline ${name}: green`);
    else if (!red.reading.unreadableReason) {
      say(
        `Baseline ${name}: red, ${plural(red.reading.failures.length, "failure")}. It passes while it has no new one.${red.reading.caveat ? ` Mind that ${red.reading.caveat}.` : ""}`,
      );
    } else {
      say(
        `Baseline ${name}: red (${red.why}), and ${red.reading.unreadableReason}. It must go green, or a person waives gate:${name}. Log: ${log}`,
      );
      say(...failureExcerpt(red.output, 8).map((line) => `  ${line}`));
    }
  }
}

/** Removes the temporary checkout, also one that a killed run left for the gates to stumble over. */
export async function removeScratchCheckout({ root }: OpenPlan): Promise<void> {
  const folder = join(root, SCRATCH, "base");
  await tryGit(root)`worktree remove --force --force ${folder}`;
  rmSync(folder, { recursive: true, force: true });
}

/** Runs gates on another commit, in a temporary checkout. Where that cannot be set up, nothing is learned. */
export async function baselineAt(work: OpenPlan, commit: string, gates: Gate[]): Promise<Record<string, GateBaseline>> {
  const folder = join(work.root, SCRATCH, "base");
  const measured: Record<string, GateBaseline> = {};
  progress(`Checking whether ${commit.slice(0, 7)} fails in the same way`);
  try {
    await git(work.root)`worktree add -q --force --detach ${folder} ${commit}`;
    rmSync(join(folder, PLANS), { recursive: true, force: true });
    // A test that fails for want of an ignored fixture would otherwise pass for an old failure.
    copyPaths(
      (await ignoredIn(work.root)).others.filter((path) => !holdsOurs(path)),
      work.root,
      folder,
    );
    await prepareCheckout(work, folder);
    for (const gate of gates) measured[gate.name] = baselineFrom(gate, await runCommand(work, gate, folder));
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    say(`Warning: no baseline at ${commit.slice(0, 7)}. ${error.message}`);
  } finally {
    await removeScratchCheckout(work);
  }
  return measured;
}
