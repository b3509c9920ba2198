// Makes a commit from a tree that is not in the index, with the user's commit-msg hook and signing.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { sealMessage } from "../step/seal_commit.ts";
import { signingGit, signsCommits } from "../step/signing.ts";
import { writeAtomically } from "../system/files.ts";
import { gitFailure, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { watchingHooks } from "../worktree/main_checkout.ts";

interface NewCommit {
  tree: string;
  parents: [string, ...string[]];
  message: string;
}

/** Returns its hash. No branch moves. */
export async function makeCommit(work: OpenPlan, { tree, parents, message }: NewCommit): Promise<string> {
  const input = await afterCommitMsgHook(work, await sealMessage(work, message, { tree, parent: parents[0] }));
  const signing = (await signsCommits(work.root)) ? ["-S"] : [];
  const parentFlags = parents.flatMap((parent) => ["-p", parent]);
  const made = await signingGit(work, { input })`commit-tree ${signing} ${parentFlags} -F - ${tree}^{tree}`;
  if (!made.ok) throw gitFailure(made);
  return made.stdout.trim();
}

async function afterCommitMsgHook(work: OpenPlan, message: string): Promise<string> {
  const file = join(work.root, SCRATCH, "commit-message.txt");
  await writeAtomically(file, message);
  const { ok, stdout, stderr } = await watchingHooks(
    work,
    () => tryGit(work.root)`hook run --ignore-missing commit-msg -- ${file}`,
  );
  if (ok) return readFileSync(file, "utf8");
  const why = [
    `Cannot commit: the commit-msg hook refused the message in ${file}:`,
    ...failureExcerpt(stdout + stderr).map((line) => `  ${line}`),
    "The subject is made from the plan's title and its commitSubject. A person changes those with `dev-loop amend`.",
  ];
  throw new CliError(EXIT.person, why.join("\n"), "dev-loop amend --help");
}
