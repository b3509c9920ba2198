#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Close the plan: sync with the base, run every gate, then merge, open a pull request, keep or discard.
//
// Usage: dev-loop finish [merge|pr|keep|discard] [--yes]
//   (none)   sync and gate, then list the choices
//   merge    fast-forward the local base, and remove the worktree if dev-loop made it (a person's decision)
//   pr       push and open a pull request; the worktree stays (a person's decision)
//   keep     leave the branch and the worktree; the hooks go silent
//   discard  drop the plan at any point, leaving a recovery ref; needs --yes (a person's decision)
import { cleanUp, isMadeByUs, recoveryRef } from "./lib/finish/cleanup.ts";
import { landOnBase, openPullRequest } from "./lib/finish/land.ts";
import { commitPlan, syncAndGate } from "./lib/finish/prepare_finish.ts";
import { uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { isOpen } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { takeSnapshot } from "./lib/step/snapshot.ts";
import { cli, done, oneOf, say } from "./lib/system/cli.ts";
import { tryGit } from "./lib/system/git.ts";
import { isAncestor } from "./lib/system/git_queries.ts";
import { branchOf, headOf } from "./lib/system/head.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, listed } from "./lib/system/rules/text.ts";
import { baseTips, fetchBase, hasOrigin, isOnBase } from "./lib/worktree/base_branch.ts";
import { workingTree } from "./lib/worktree/working_tree.ts";

const { flags, args } = cli(import.meta.url, { yes: { type: "boolean" } }, 1);
const choice = args[0] === undefined ? undefined : oneOf("the choice", args[0], ["merge", "pr", "keep", "discard"]);
const retryCommand = command("dev-loop", "finish", ...args);
const work = await openWithWorkLock();
const { baseBranch, closed } = work.ledger;

if (isOnBase(work) && choice && choice !== "keep") {
  throw new CliError(
    EXIT.refused,
    `Cannot finish with ${choice}: the plan runs on its base, ${baseBranch}, so keep is the only finish`,
    "dev-loop finish keep",
  );
}
if (choice === "pr" && !(await hasOrigin(work.root))) {
  throw new CliError(EXIT.refused, "Cannot open a pull request: there is no remote named origin", "dev-loop finish");
}

if (choice === "discard") await discard();
else if (choice === "keep" && closed) close("The plan is closed already.");
else if ((await getReady()) === "landed") await end(`${baseBranch} holds the branch already.`);
else if (choice === "merge") {
  await landOnBase(work);
  await end();
} else if (choice) {
  const pullRequest = choice === "pr" ? await openPullRequest(work, branchOf(work) ?? "") : work.ledger.pullRequest;
  await update(work, (ledger) =>
    Object.assign(ledger, { pullRequest, closed: { how: choice, at: new Date().toISOString() } }),
  );
  close(
    `${pullRequest ? `Pull request: ${pullRequest}\n` : ""}The plan is closed, and the hooks are silent. ${work.root} stays.`,
  );
} else {
  const choices = isOnBase(work)
    ? ["keep"]
    : ["merge", ...((await hasOrigin(work.root)) ? ["pr"] : []), "keep", "discard"];
  say(`The plan is ready to finish. A person chooses: ${choices.map((name) => `dev-loop finish ${name}`).join(", ")}`);
  if (!isOnBase(work) && !choices.includes("pr")) say("A pull request needs a remote named origin.");
  done(`dev-loop finish ${choices[0]}`, { choices });
}

async function getReady(): Promise<"ready" | "landed"> {
  // Commits on a closed plan are ordinary work. The gates below see them.
  const ledger = closed ? { ...work.ledger, closed: undefined, head: headOf(work) } : work.ledger;
  const snapshot = await takeSnapshot({ ...work, ledger });
  const action = nextAction(closed ? { ...snapshot, drift: undefined } : snapshot);
  const open = ledger.steps.filter(isOpen).map(({ id }) => id);
  if (action.kind !== "finish") {
    throw refusal(open.length > 0 ? `finish, with step ${listed(open)} open` : "finish", action);
  }

  if (choice !== "keep" && !isOnBase(work)) await fetchBase(work);
  const tips = choice === "keep" || isOnBase(work) ? [] : await baseTips(work);
  if (closed) await update(work, (ledger) => Object.assign(ledger, { head: headOf(work), closed: undefined }));
  else await commitPlan(work, snapshot.tree, retryCommand);
  try {
    for (const { commit } of choice === "merge" ? tips : []) {
      if (await isAncestor(work.root, "HEAD", commit)) return "landed";
    }
    // The local base may have commits of its own. A merge needs them; a pull request must not publish them.
    await syncAndGate(work, choice === "merge" ? tips : tips.slice(0, 1), retryCommand, choice === undefined);
    return "ready";
  } finally {
    if (closed && !work.ledger.merging) await update(work, (ledger) => (ledger.closed = closed));
  }
}

async function discard(): Promise<void> {
  if (!flags.yes) {
    const tips = await baseTips(work);
    const tree = await workingTree(work);
    const { stdout } = await tryGit(work.root)`log '--format=%h %s' HEAD ${tips.map(({ commit }) => `^${commit}`)} --`;
    const risks = [
      ...stdout.split("\n").filter(Boolean),
      ...uncommittedPaths(tree).map((path) => `uncommitted: ${path}`),
    ];
    const what = isMadeByUs(work)
      ? "These would go, leaving only a recovery ref"
      : "The plan would be archived; these stay in your checkout";
    throw new CliError(
      EXIT.person,
      `Cannot discard without --yes. ${what}:${risks.map((risk) => `\n  ${risk}`).join("") || " nothing"}`,
      "dev-loop finish discard --yes",
    );
  }
  const ref = await recoveryRef(work);
  await end(`Discarded the plan. Its commits and uncommitted work are kept under ${ref}`, { recoveryRef: ref });
}

async function end(message?: string, fields = {}): Promise<void> {
  if (message) say(message);
  await update(
    work,
    (ledger) => (ledger.closed = { how: choice === "discard" ? choice : "merge", at: new Date().toISOString() }),
  );
  const home = await cleanUp(work);
  done(home ? command("cd", home) : null, { finished: choice, removed: home !== undefined, ...fields });
}

function close(message: string): void {
  say(message);
  done(null, { finished: choice, pullRequest: work.ledger.pullRequest ?? null });
}
