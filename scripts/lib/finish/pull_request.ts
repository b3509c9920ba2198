// Pushes the plan's branch, and opens its pull request or brings that up to date.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import {
  createPullRequest,
  editPullRequest,
  hasGh,
  headNameOf,
  targetRemoteOf,
  viewPullRequest,
} from "../branch/github.ts";
import { pushBranch, requireBranch } from "../branch/remote_branch.ts";
import { mainRoot } from "../ledger/paths.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { weakerThanProject } from "../ledger/rules/settings_weaker.ts";
import { ownCommitOf } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { committedProjectSettings, readProjectSettings } from "../plan/inputs.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import { pullRequestBody } from "../report/rules/pull_request.ts";
import { findingsThatStand } from "../review/rounds.ts";
import { criteriaOfPlan } from "../review/tester.ts";
import { commitsOfPlan, moveHead } from "../step/history.ts";
import { underAcceptedSubject } from "../step/message_hook.ts";
import { earlierCommitsOf, unreviewedAmong, weakeningsSince } from "../step/plain_commits.ts";
import { subjectLine } from "../step/rules/trailers.ts";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { git, gitList } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { clip, listed, oneLine, paragraphs } from "../system/rules/text.ts";
import { withoutSecrets } from "../system/secrets.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { moveBranchBack } from "../worktree/safekeeping/refs.ts";
import { baseIsGone, type FinishRequest } from "./land.ts";
import { layOut } from "./lay_out.ts";
import { planSubjects } from "./rules/landing_messages.ts";
import { markedBody, refreshedBody } from "./rules/refreshed_body.ts";

/** The body as it was last written: for a person to paste, and to tell our lines from other people's. */
const BODY_FILE = `${SCRATCH}/pull-request.txt`;
const MAX_TITLE_CHARACTERS = 250;
/** Where GitHub looks for the template. */
const TEMPLATE_FOLDERS = [".github/", "./", "docs/"];

export async function publishPullRequest(work: OpenPlan, [base]: BaseTip[], request: FinishRequest): Promise<void> {
  const earlierCommits = base ? (await earlierCommitsOf(work, base)).map(subjectLine) : [];
  if (earlierCommits.length > 0) {
    say(
      `The pull request also holds commits from before the plan, which ${base?.name} lacks: ${listed(earlierCommits)}`,
    );
  }
  const title = request.title ?? work.ledger.pushed?.title;
  const commit = await commitToPush(work, base, { ...request, title });
  await pushBranch(work, commit, request.retryCommand);
  if (commit !== headOf(work)) await replaceBranch(work, commit);
  const pushed = { commit, baseRemote: await targetRemoteOf(work), withoutPlan: request.withoutPlan, title };
  await update(work, (ledger) => (ledger.pushed = pushed));

  const unreviewed = await unreviewedAmong(work, await commitsOfPlan(work, base ? [base] : []));
  const facts = {
    background: (await acceptedPlan(work)).background,
    plainCommits: unreviewed.filter((subject) => !earlierCommits.includes(subject)),
    earlierCommits,
    weakenings: await weakeningsSince(work, base?.commit ?? "HEAD"),
    weakerSettings: await weakerSettings(work, base),
    wholePlanFindings: findingsThatStand(work),
    criteria: await criteriaOfPlan(work),
  };
  const template = await templateFile(work);
  const filled = template ? readFileSync(template, "utf8").trim() : "";
  const shown = await withoutSecrets({ ledger: work.ledger, facts, filled });
  await showOnGitHub(work, paragraphs(shown.filled, markedBody(pullRequestBody(shown.ledger, shown.facts))), request);
}

async function commitToPush(work: OpenPlan, base: BaseTip | undefined, request: FinishRequest): Promise<string> {
  if (request.history === "merge") return headOf(work);
  if (!base) throw baseIsGone(work, request);
  return layOut(work, base, request);
}

/** The local branch follows the remote's, so that later commits on either side go on from the same place. */
async function replaceBranch(work: OpenPlan, commit: string): Promise<void> {
  const ref = await moveBranchBack(work, commit);
  await moveHead(work, (ledger) => {
    const done = ledger.steps.filter(({ status }) => status === "done");
    const stepCommits = Object.fromEntries(done.map((step) => [step.id, ownCommitOf(ledger, step) ?? commit]));
    ledger.squashed = { commit, plainCommits: [], stepCommits };
  });
  say(`The branch here has that shape too. Its earlier commits are kept under ${ref}`);
}

/** The plan's own copy of the repository's pull request template, for someone to fill in. It is made on first asking. */
export async function templateFile({ root, ledger }: OpenPlan): Promise<string | undefined> {
  const copy = join(root, SCRATCH, `template-${basename(ledger.planDoc)}`);
  if (existsSync(copy)) return copy;
  const paths = await gitList(root)`ls-tree -z --name-only HEAD -- ${TEMPLATE_FOLDERS}`;
  const path = paths.find((name) => /^pull_request_template\.(?:md|txt)$/i.test(basename(name)));
  if (!path) return undefined;
  const text = await git(root)`cat-file blob HEAD:${path}`;
  await writeAtomically(copy, text.replaceAll("\r\n", "\n"));
  return copy;
}

async function showOnGitHub(work: OpenPlan, body: string, request: FinishRequest): Promise<void> {
  const { root, ledger } = work;
  const file = join(root, BODY_FILE);
  const lastBody = readIfExists(file);
  await writeAtomically(file, body);
  const subjects = planSubjects(ledger, ledger.pushed?.title);
  // A squash merge makes the title a commit's subject.
  const title = clip(
    oneLine(await withoutSecrets(await underAcceptedSubject(work, subjects, ""))),
    MAX_TITLE_CHARACTERS,
  );
  const texts = { body, lastBody, title: request.title && title };
  if (ledger.pullRequest && (await refreshIfOpen(work, ledger.pullRequest, texts))) return;

  const head = await headNameOf(work, requireBranch(work));
  const orUpdate = lastBody === undefined ? "" : ", or update the one that is open";
  const byHand = `Open a pull request from ${head} into ${ledger.baseBranch} yourself${orUpdate}; its body is in ${file}`;
  if (!hasGh()) return say(`gh is not installed. ${byHand}`);
  const created = await createPullRequest(root, { base: ledger.baseBranch, head, title, body, draft: request.draft });
  if ("failure" in created) {
    const task = `A person mends that (\`gh auth login\`?), and then runs \`${request.retryCommand}\`. Or: ${byHand}`;
    const why = `Cannot open the pull request: gh says: ${created.failure}`;
    throw new CliError(EXIT.person, `${why}\n${task}`, "gh auth status");
  }
  await update(work, (stored) => (stored.pullRequest = created.url));
  if (!created.isNew) await refreshIfOpen(work, created.url, texts);
}

/** False where the pull request was merged or closed, so that the new commits need another. */
async function refreshIfOpen(
  { root }: OpenPlan,
  url: string,
  { body, lastBody, title }: { body: string; lastBody?: string; title?: string },
): Promise<boolean> {
  const viewed = await viewPullRequest(root, url);
  if ("state" in viewed && viewed.state !== "OPEN") return false;
  let problem = "failure" in viewed ? viewed : undefined;
  if ("body" in viewed) {
    const refreshed = refreshedBody(viewed.body, body, lastBody);
    if (refreshed === viewed.body && !title) return true;
    problem = await editPullRequest(root, url, { body: refreshed, title });
  }
  const file = join(root, BODY_FILE);
  if (problem) say(`Warning: the pull request's text is not refreshed (${problem.failure}). The new one is in ${file}`);
  else say("Refreshed the pull request's text. Anything that people wrote there is kept.");
  return true;
}

/**
 * Where the plan asks less than the project's settings do. The base's count since the branch may have loosened its own,
 * and the branch's since they may not be pushed yet.
 */
async function weakerSettings(work: OpenPlan, base: BaseTip | undefined): Promise<string[]> {
  const { root, ledger } = work;
  try {
    const onBase = base && (await committedProjectSettings(root, base.commit));
    const versions = [onBase, await committedProjectSettings(root, "HEAD")];
    // A project's first plan starts from a file that `detect --save` has only just written.
    if (!versions.some(Boolean)) return weakerThanProject(ledger, await readProjectSettings(mainRoot(work) ?? root));
    return [...new Set(versions.flatMap((settings) => weakerThanProject(ledger, settings)))];
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return ["the project's settings could not be read, so nothing was compared with them"];
  }
}
