// Lands the plan's branch: on the local base by fast-forward, or as a pull request. It never stashes or overwrites.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { pullRequestBody } from "../report/rules/pull_request.ts";
import { say } from "../system/cli.ts";
import { run } from "../system/command.ts";
import { writeAtomically } from "../system/files.ts";
import { git, tryGit } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { isOnPath } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import { checkoutOfBranch } from "../worktree/worktree.ts";

/** The branch holds the base by now, so the base gets exactly the tree that the gates passed. */
export async function landOnBase(work: OpenPlan): Promise<void> {
  const { baseBranch, head } = work.ledger;
  const holder = await checkoutOfBranch(work, baseBranch);
  const ref = `refs/heads/${baseBranch}`;
  const { ok, stderr } =
    holder && existsSync(holder)
      ? await tryGit(holder)`merge --ff-only --no-overwrite-ignore --no-autostash --no-squash ${head}`
      : await tryGit(work.root)`fetch --quiet . ${head}:${ref}`;
  if (!ok || (await commitOf(work.root, ref)) !== head) {
    const why = `Cannot merge into ${baseBranch}${holder ? ` in ${holder}` : ""}, and nothing was changed. Git says:\n${stderr.trim()}`;
    throw new CliError(EXIT.refused, why, "dev-loop finish merge");
  }
  say(`Merged into ${baseBranch}, which is now at ${head.slice(0, 7)}. Nothing was pushed.`);
}

/** Pushes, and returns the pull request's address if there is one. */
export async function openPullRequest({ root, ledger }: OpenPlan, branch: string): Promise<string | undefined> {
  await git(root)`push --set-upstream origin refs/heads/${branch}:refs/heads/${branch}`;
  say(`Pushed ${branch} to origin.`);
  if (ledger.pullRequest) return ledger.pullRequest;

  const body = pullRequestBody(ledger);
  const file = join(root, SCRATCH, "pull-request.txt");
  await writeAtomically(file, body);
  const byHand = `Open a pull request from ${branch} into ${ledger.baseBranch} yourself; its body is in ${file}`;
  if (!isOnPath("gh")) {
    say(`gh is not installed. ${byHand}`);
    return undefined;
  }
  const title = oneLine(ledger.title).slice(0, 250);
  const { ok, stdout, stderr } = await run(root, { input: body, env: { GH_PROMPT_DISABLED: "1" } })`
    gh pr create --base=${ledger.baseBranch} --head=${branch} --title=${title} --body-file=-`;
  const address = /https?:\/\/\S+/.exec(ok ? stdout : (/already exists[^]*/.exec(stderr)?.[0] ?? ""))?.[0];
  if (address) return address;
  throw new CliError(
    EXIT.person,
    `Cannot open the pull request: gh says: ${oneLine(stderr)}\nMend that (\`gh auth login\`?), or: ${byHand}`,
    "dev-loop finish pr",
  );
}
