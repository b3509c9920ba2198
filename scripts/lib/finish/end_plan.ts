// The last thing that `finish` does. `pr` and `keep` close a plan, which can open again. `merge` and `discard` end it.
import { removeCleanCheckout } from "../gates/clean_checkout.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { done, say } from "../system/cli.ts";
import { command } from "../system/rules/text.ts";
import { sessionStandsIn } from "../system/shell_folder.ts";
import { cleanUp } from "./cleanup.ts";

export async function closePlan(work: OpenPlan, how: "pr" | "keep"): Promise<void> {
  const { closed, pullRequest } = work.ledger;
  if (closed && how === "keep") say("The plan is closed already.");
  else {
    await update(work, (ledger) => (ledger.closed = { how, at: new Date().toISOString() }));
    await removeCleanCheckout(work);
    if (pullRequest) say(`Pull request: ${pullRequest}`);
    say(`The plan is closed, so its branch takes ordinary commits again. ${work.root} stays.`);
    say("For feedback, `dev-loop add`, `reopen` and `amend` open it again.");
  }
  done(null, { finished: how, pullRequest: pullRequest ?? null });
}

export async function endPlan(work: OpenPlan, how: "merge" | "discard", fields: object = {}): Promise<void> {
  await update(work, (ledger) => (ledger.closed = { how, at: new Date().toISOString() }));
  const shellWasThere = `${process.cwd()}/`.startsWith(`${work.root}/`);
  const home = await cleanUp(work);
  await removeCleanCheckout(work);
  const result = { finished: how, removed: home !== undefined, ...fields };
  if (home === undefined || !shellWasThere) return done(null, result);
  if (!sessionStandsIn(work)) return done(command("cd", home), result);
  // Claude Code would refuse the `cd`.
  say(`The work is now in ${home}. If this session came here by EnterWorktree, call ExitWorktree with "keep".`);
  done(null, result);
}
