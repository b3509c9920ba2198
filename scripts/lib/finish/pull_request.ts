// Pushes the plan's branch, and opens its pull request or brings that up to date.
import { join } from "node:path";
import type { WrittenSettings } from "../../../schema/settings.ts";
import { createPullRequest, hasGh, setPullRequestBody, viewPullRequest } from "../branch/github.ts";
import { branchContentOf, earlierCommitsOf } from "../branch/plain_commits.ts";
import { pushBranch, requireBranch } from "../branch/remote_branch.ts";
import { headNameOf, targetRemoteOf } from "../branch/remotes.ts";
import { mainRoot } from "../ledger/paths.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { weakerThanProject } from "../ledger/rules/settings_weaker.ts";
import { ownCommitOf } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { committedProjectSettings, readProjectSettings } from "../plan/inputs.ts";
import { pullRequestBody } from "../report/rules/pull_request.ts";
import { raisedOnWholePlan } from "../review/rounds.ts";
import { moveHead } from "../step/history.ts";
import { subjectLine } from "../step/rules/trailers.ts";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { headOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { clip, listed, oneLine } from "../system/rules/text.ts";
import { withoutSecrets } from "../system/secrets.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { moveBranchBack } from "../worktree/safekeeping/refs.ts";
import { type FinishRequest, squashOnto } from "./land.ts";
import { markedBody, refreshedBody } from "./rules/refreshed_body.ts";

/** The body as it was last written: for a person to paste, and to tell our lines from other people's. */
const BODY_FILE = `${SCRATCH}/pull-request.txt`;
const MAX_TITLE_CHARACTERS = 250;

export async function publishPullRequest(work: OpenPlan, [base]: BaseTip[], request: FinishRequest): Promise<void> {
  const content = await branchContentOf(work, base);
  const earlierCommits = base ? (await earlierCommitsOf(work, base)).map(subjectLine) : [];
  if (earlierCommits.length > 0) {
    say(
      `The pull request also holds commits from before the plan, which ${base?.name} lacks: ${listed(earlierCommits)}`,
    );
  }
  const commit = request.squash ? await squashedBranch(work, base) : headOf(work);
  await pushBranch(work, commit, request.retryCommand);
  if (commit !== headOf(work)) await replaceBranch(work, commit, content.plainCommits);
  const baseRemote = await targetRemoteOf(work);
  await update(work, (ledger) => {
    ledger.pushed = { commit, baseRemote, withoutPlan: request.withoutPlan || (ledger.pushed?.withoutPlan ?? false) };
  });

  const facts = {
    ...content,
    earlierCommits,
    weakerSettings: await weakerSettings(work, base),
    wholePlanFindings: raisedOnWholePlan(work),
  };
  const shown = await withoutSecrets({ ledger: work.ledger, facts });
  await showOnGitHub(work, markedBody(pullRequestBody(shown.ledger, shown.facts)), request);
}

/** HEAD, where nothing has been added to the last squash. */
async function squashedBranch(work: OpenPlan, base: BaseTip | undefined): Promise<string> {
  if (!base) {
    const why = `Cannot squash: there is no branch ${work.ledger.baseBranch}. A person names the base with --base BRANCH.`;
    throw new CliError(EXIT.person, why, "git branch --all");
  }
  return headOf(work) === work.ledger.squashed?.commit ? headOf(work) : squashOnto(work, base);
}

/** The local branch follows the remote's, so that later commits on either side go on from the squash. */
async function replaceBranch(work: OpenPlan, squash: string, plainCommits: string[]): Promise<void> {
  const ref = await moveBranchBack(work, squash);
  await moveHead(work, (ledger) => {
    const done = ledger.steps.filter(({ status }) => status === "done");
    const stepCommits = Object.fromEntries(done.map((step) => [step.id, ownCommitOf(ledger, step) ?? squash]));
    ledger.squashed = { commit: squash, plainCommits, stepCommits };
  });
  say(`The branch is one commit now. The steps' own commits are kept under ${ref}`);
}

async function showOnGitHub(work: OpenPlan, body: string, request: FinishRequest): Promise<void> {
  const { root, ledger } = work;
  const file = join(root, BODY_FILE);
  const lastBody = readIfExists(file);
  await writeAtomically(file, body);
  if (ledger.pullRequest && (await refreshIfOpen(work, ledger.pullRequest, { body, lastBody }))) return;

  const head = await headNameOf(work, requireBranch(work));
  const orUpdate = lastBody === undefined ? "" : ", or update the one that is open";
  const byHand = `Open a pull request from ${head} into ${ledger.baseBranch} yourself${orUpdate}; its body is in ${file}`;
  if (!hasGh()) return say(`gh is not installed. ${byHand}`);
  const title = clip(oneLine(await withoutSecrets(ledger.title)), MAX_TITLE_CHARACTERS);
  const created = await createPullRequest(root, { base: ledger.baseBranch, head, title, body, draft: request.draft });
  if ("failure" in created) {
    const task = `A person mends that (\`gh auth login\`?), and then runs \`${request.retryCommand}\`. Or: ${byHand}`;
    const why = `Cannot open the pull request: gh says: ${created.failure}`;
    throw new CliError(EXIT.person, `${why}\n${task}`, "gh auth status");
  }
  await update(work, (stored) => (stored.pullRequest = created.url));
  if (!created.isNew) await refreshIfOpen(work, created.url, { body, lastBody });
}

/** False where the pull request was merged or closed, so that the new commits need another. */
async function refreshIfOpen(
  { root }: OpenPlan,
  url: string,
  bodies: { body: string; lastBody?: string },
): Promise<boolean> {
  const viewed = await viewPullRequest(root, url);
  if ("state" in viewed && viewed.state !== "OPEN") return false;
  let problem = "failure" in viewed ? viewed : undefined;
  if ("body" in viewed) {
    const refreshed = refreshedBody(viewed.body, bodies.body, bodies.lastBody);
    if (refreshed === viewed.body) return true;
    problem = await setPullRequestBody(root, url, refreshed);
  }
  const file = join(root, BODY_FILE);
  if (problem) say(`Warning: the pull request's text is not refreshed (${problem.failure}). The new one is in ${file}`);
  else say("Refreshed the pull request's text. Anything that people wrote there is kept.");
  return true;
}

/** Where the plan asks less than the project's settings do. */
async function weakerSettings(work: OpenPlan, base: BaseTip | undefined): Promise<string[]> {
  try {
    const versions = await projectSettingsOf(work, base);
    return [...new Set(versions.flatMap((settings) => weakerThanProject(work.ledger, settings)))];
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return ["the project's settings could not be read, so nothing was compared with them"];
  }
}

/** The base's count since the branch may have loosened its own, and the branch's since they may not be pushed yet. */
async function projectSettingsOf(work: OpenPlan, base: BaseTip | undefined): Promise<(WrittenSettings | undefined)[]> {
  const { root } = work;
  const committed = [
    base && (await committedProjectSettings(root, base.commit)),
    await committedProjectSettings(root, "HEAD"),
  ];
  if (committed.some(Boolean)) return committed;
  // A project's first plan starts from a file that `detect --save` has only just written.
  return [await readProjectSettings(mainRoot(work) ?? root)];
}
