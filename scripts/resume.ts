#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Get a plan going again: after a lost ledger, a moved or lost worktree, a switch, a rebase, or in another clone.
//
// Usage: dev-loop resume [SLUG] [--trust] [--recreate]
//   --trust     accept the commands of a plan that came from a clone or a pull (a person's decision)
//   --recreate  make a new worktree although the old one may only be out of reach; nothing of it is deleted
// It goes by the ledger's backup, or else by the plan file and the commits' trailers.
import { join } from "node:path";
import { runSetupAndBaseline } from "./lib/init/install_plan.ts";
import { commandFor } from "./lib/ledger/find_plan.ts";
import { planLocationOf } from "./lib/ledger/paths.ts";
import { LEDGER } from "./lib/ledger/rules/own_files.ts";
import { restorePlan } from "./lib/recover/find_plan.ts";
import { followCommits, returnToBranch } from "./lib/recover/follow_branch.ts";
import { committedPlans } from "./lib/recover/from_commits.ts";
import { reconnectWorktrees, startingPoint } from "./lib/recover/reconnect.ts";
import { doneCount } from "./lib/report/rules/progress.ts";
import { commandLines } from "./lib/step/consent.ts";
import { openReadOnly } from "./lib/step/open_plan.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { checkoutOf } from "./lib/system/checkout.cjs";
import { cli, done, say, slugFlag } from "./lib/system/cli.ts";
import { ifDryRun, section } from "./lib/system/dry_run.ts";
import { CliError } from "./lib/system/rules/cli_error.ts";

const { flags, args } = cli(import.meta.url, { trust: { type: "boolean" }, recreate: { type: "boolean" } }, 1);
const checkout = startingPoint();
const here = checkoutOf(process.cwd());
const request = { ...flags, slug: args[0] ?? slugFlag() ?? planLocationOf(here)?.slug };
await ifDryRun(commandsToTrust);

await reconnectWorktrees(checkout);
const restored = await restorePlan(checkout, request);
await returnToBranch(restored);
const work = await followCommits(restored, request);
const { root, ledger } = work;
if (ledger.preparing) await runSetupAndBaseline(work).catch(explainSetup);

const next = await nextFor(work);
say(`Resumed plan ${ledger.slug} in ${root}: ${doneCount(ledger)} of ${ledger.steps.length} steps done.`);
say(`Now: ${next.why}`);
const line = next.command ?? "dev-loop status";
const fields = { worktree: root, branch: ledger.branch, planDoc: ledger.planDoc };
done(commandFor(root, line), fields);

async function commandsToTrust(): Promise<string[]> {
  // A ledger file may have come with the clone, too.
  const copied = request.slug === undefined ? await openReadOnly(checkout) : undefined;
  const lines = (copied ? [copied] : await committedPlans(checkout))
    .filter(({ ledger: { slug } }) => request.slug === undefined || slug === request.slug)
    .flatMap((plan) => section(`Plan ${plan.ledger.slug} may then run these here`, commandLines(plan.ledger)));
  return lines.length > 0
    ? lines
    : ["No commands were found. `dev-loop resume`, without --trust, shows any that wait."];
}

function explainSetup(error: unknown): never {
  if (!(error instanceof CliError) || error.next) throw error;
  const task = `A person mends the cause, or changes "setup" in ${join(root, LEDGER)}, and runs \`dev-loop resume\` again`;
  throw new CliError(error.exit, `${error.message}\n${task}`, "dev-loop status");
}
