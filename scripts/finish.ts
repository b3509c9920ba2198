#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Close the plan: sync with the base, run every gate, then merge, open a pull request, keep or discard.
//
// Usage: dev-loop finish [merge|pr|keep|discard] [--squash] [--no-plan] [--title TEXT] [--draft] [--yes] [--base BRANCH]
//   (none)     sync and gate, then list the choices
//   merge      land on the local base, and remove the worktree if dev-loop made it (a person's decision)
//   pr         push, and open or refresh the pull request; the worktree stays (a person's decision)
//   keep       leave the branch and the worktree; the hooks go silent
//   discard    drop the plan at any point, leaving a recovery ref; needs --yes (a person's decision)
//   --squash   for merge and pr: one commit, with a message made from the plan
//   --no-plan  for merge and pr: leave the plan file out
//   --title    for merge and pr: the pull request's title, and the subject of a commit that holds several steps
//   --draft    for pr: open it as a draft, also while steps are open
//   --base     the base's new name, where it was renamed or deleted
//   --slug     the plan, where the repository has several
// It also works from the main checkout.
import { pushRemoteOf } from "./lib/branch/github.ts";
import { cleanUp, keepDiscarded } from "./lib/finish/cleanup.ts";
import { describeDiscard, describeFinish } from "./lib/finish/describe.ts";
import { changeBase, type Choice, type FinishRequest, landOnBase } from "./lib/finish/land.ts";
import { prepareFinish } from "./lib/finish/prepare_finish.ts";
import { publishPullRequest, templateFile } from "./lib/finish/pull_request.ts";
import { removeCleanCheckout } from "./lib/gates/clean/checkout.ts";
import { isOpen, stepInProgress, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { isTried, wantsTester } from "./lib/review/tester.ts";
import { endOneOff } from "./lib/step/end_one_off.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park, unpark } from "./lib/step/park.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, ifDryRun, oneOf, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";
import { sessionStandsIn } from "./lib/system/shell_folder.ts";
import { hasRemote, isOnBase } from "./lib/worktree/base_branch.ts";

const CHOICES_OF_FLAG = [
  ["squash", ["merge", "pr"]],
  ["no-plan", ["merge", "pr"]],
  ["title", ["merge", "pr"]],
  ["draft", ["pr"]],
] as const;

const { flags, args } = cli(
  import.meta.url,
  {
    squash: { type: "boolean" },
    "no-plan": { type: "boolean" },
    title: { type: "string" },
    draft: { type: "boolean" },
    yes: { type: "boolean" },
    base: { type: "string" },
  },
  1,
);
const choice = args[0] === undefined ? undefined : oneOf("the choice", args[0], ["merge", "pr", "keep", "discard"]);
for (const [flag, choices] of CHOICES_OF_FLAG) {
  if (flags[flag] === undefined || choices.some((fitting) => fitting === choice)) continue;
  throw new CliError(EXIT.usage, `Cannot run finish: --${flag} goes with ${choices.join(" or ")}`);
}
const work = await openWithWorkLock();
const request = finishRequest();
if (flags.base !== undefined) await changeBase(work, flags.base);
await requireAvailable();
await ifDryRun(() => describeFinish(work, request));

if (work.ledger.oneOff) await giveUpOneOff();
else if (choice === "discard") await discardPlan();
else if (choice === "keep" && work.ledger.closed) await closePlan("keep");
else await prepareAndFinish();

async function prepareAndFinish(): Promise<void> {
  const unfinished =
    request.draft && work.ledger.steps.some(({ status }) => status === "done") && stepInTree(work.ledger);
  if (unfinished) {
    await requireWorkable("finish", work);
    await park(work, unfinished);
  }
  const { tips, landed } = await prepareFinish(work, request);
  if (choice === "keep") return closePlan("keep");
  if (choice === "merge") {
    if (!landed) await landOnBase(work, tips, request);
    return endPlan("merge");
  }
  if (choice === "pr" && !landed) {
    await publishPullRequest(work, tips, request);
    return work.ledger.steps.some(isOpen) ? goOnAfterDraft() : closePlan("pr");
  }
  return listChoices({ landed });
}

async function goOnAfterDraft(): Promise<void> {
  const { steps, pullRequest = null } = work.ledger;
  const working = stepInProgress(work.ledger);
  if (working) await unpark(work, working);
  const open = steps.filter(isOpen);
  if (pullRequest) say(`Pull request: ${pullRequest}`);
  say("It went out without these steps, so the plan stays open:", ...open.map(({ id, title }) => `  ${id}. ${title}`));
  done((await nextFor(work)).command, { finished: null, pullRequest, open: open.map(({ id }) => id) });
}

async function giveUpOneOff(): Promise<void> {
  for (const step of work.ledger.steps) await unpark(work, step);
  await endOneOff(work);
  say("Gave up the one-off. Its files stay as they are, uncommitted.");
  done(null, { finished: "discard", removed: false });
}

async function discardPlan(): Promise<void> {
  if (!flags.yes) {
    const why = `Cannot discard without --yes. ${(await describeDiscard(work)).join("\n")}`;
    throw new CliError(EXIT.person, why, "dev-loop finish discard --yes");
  }
  const ref = await keepDiscarded(work);
  say(`Discarded the plan. Its commits and uncommitted work are kept under ${ref}`);
  await endPlan("discard", ref);
}

/** A closed plan can open again. */
async function closePlan(how: "pr" | "keep"): Promise<void> {
  const { closed, pullRequest } = work.ledger;
  if (closed && how === "keep") say("The plan is closed already.");
  else {
    await markClosed(how);
    await removeCleanCheckout(work);
    if (pullRequest) say(`Pull request: ${pullRequest}`);
    say(`The plan is closed, so its branch takes ordinary commits again. ${work.root} stays.`);
    say("`dev-loop add`, `reopen` and `amend` open it again.");
    if (pullRequest) say("`dev-loop feedback` shows what the pull request asks for.");
  }
  done(null, { finished: how, pullRequest: pullRequest ?? null });
}

async function endPlan(how: "merge" | "discard", recoveryRef?: string): Promise<void> {
  await markClosed(how);
  const shellWasThere = `${process.cwd()}/`.startsWith(`${work.root}/`);
  const home = await cleanUp(work, recoveryRef);
  await removeCleanCheckout(work);
  const result = { finished: how, removed: home !== undefined, recoveryRef };
  if (home === undefined || !shellWasThere) return done(null, result);
  if (!sessionStandsIn(work)) return done(command("cd", home), result);
  // Claude Code would refuse the `cd`.
  say(`The work is now in ${home}. If this session came here by EnterWorktree, call ExitWorktree with "keep".`);
  done(null, result);
}

async function markClosed(how: Choice): Promise<void> {
  await update(work, (ledger) => (ledger.closed = { how, at: new Date().toISOString() }));
}

async function requireAvailable(): Promise<void> {
  if (work.ledger.oneOff) {
    if (choice === "discard") return;
    throw refusal("finish a one-off, which its commit ends", await nextFor(work));
  }
  if (!choice || (await openChoices()).includes(choice)) return;
  if (isOnBase(work)) {
    const why = `the plan runs on its base, ${work.ledger.baseBranch}, so keep is the only finish`;
    throw new CliError(EXIT.refused, `Cannot finish with ${choice}: ${why}`, "dev-loop finish keep");
  }
  const why = `there is no remote named ${await pushRemoteOf(work)}`;
  throw new CliError(EXIT.refused, `Cannot open a pull request: ${why}`, "dev-loop finish");
}

async function listChoices({ landed }: { landed: boolean }): Promise<void> {
  if (landed) {
    say("Nothing is left to merge or push. `dev-loop finish merge` only cleans up.");
    return done("dev-loop finish merge", { choices: ["merge"], landed });
  }
  if ((await wantsTester(work)) && !(await isTried(work.root, work.ledger))) {
    say("No tester has tried the files as they are now. To have one do so first, run `dev-loop review --branch`.");
  }
  const choices = await openChoices();
  const commands = choices.map((open) => `dev-loop finish ${open}`);
  say(`The plan is ready to finish. A person chooses: ${commands.join(", ")}`);
  const hasPullRequest = choices.includes("pr") && (work.ledger.pushed ?? work.ledger.pullRequest) !== undefined;
  const template = choices.includes("pr") && !hasPullRequest ? await templateFile(work) : undefined;
  if (template) say(`A pull request will open with the repository's template. Fill in this copy first: ${template}`);
  done(`dev-loop finish ${hasPullRequest ? "pr" : choices[0]}`, { choices, landed, template });
}

async function openChoices(): Promise<Choice[]> {
  if (isOnBase(work)) return ["keep"];
  const canPush = await hasRemote(work.root, await pushRemoteOf(work));
  return canPush ? ["merge", "pr", "keep", "discard"] : ["merge", "keep", "discard"];
}

function finishRequest(): FinishRequest {
  const { history, keepPlan, pushed } = work.ledger;
  const title = flags.title === undefined ? undefined : required("--title TEXT", oneLine(flags.title));
  const given = CHOICES_OF_FLAG.filter(([flag]) => flags[flag]);
  const words = given.map(([flag]) => (flag === "title" ? `--title=${title}` : `--${flag}`));
  return {
    choice,
    history: flags.squash ? "squash" : history,
    title,
    withoutPlan: flags["no-plan"] === true || !keepPlan || pushed?.withoutPlan === true,
    draft: flags.draft ?? false,
    retryCommand: command("dev-loop", "finish", ...(choice ? [choice] : []), ...words),
  };
}
