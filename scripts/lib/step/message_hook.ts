// Asks the project's commit-msg hook. We know no team's rules for a message, so we try one and see.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { writeAtomically } from "../system/files.ts";
import { gitLine, tryGit } from "../system/git.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { watchingHooks } from "../worktree/main_checkout.ts";
import { commitMessage, reviewedSubject } from "./rules/commit_message.ts";

interface HookAnswer {
  ok: boolean;
  /** As the hook has left it. */
  message: string;
  output: string;
}

export async function askMessageHook(work: OpenPlan, message: string): Promise<HookAnswer> {
  const file = join(work.root, SCRATCH, "commit-message.txt");
  await writeAtomically(file, await signedOff(work, message));
  const runHook = () => tryGit(work.root)`hook run --ignore-missing commit-msg -- ${file}`;
  const { ok, stdout, stderr } = await watchingHooks(work, runHook);
  const left = readFileSync(file, "utf8");
  rmSync(file);
  return { ok, message: left, output: stdout + stderr };
}

/** For a commit of our own: `body` under the first of `subjects` that the hook takes, or else under the first of all. */
export async function underAcceptedSubject(work: OpenPlan, subjects: string[], body: string): Promise<string> {
  const messages = [...new Set(subjects)].map((subject) => `${subject}\n\n${body}`);
  for (const message of messages) {
    if ((await askMessageHook(work, message)).ok) return message;
  }
  return messages[0] ?? body;
}

/** Tries the message of each open step ahead of any work. Undefined where the hook takes them all. */
export async function subjectProblem(work: OpenPlan): Promise<string | undefined> {
  const { ledger } = work;
  const refused: string[] = [];
  let firstOutput: string | undefined;
  for (const step of ledger.steps.filter(isOpen)) {
    const subject = reviewedSubject(ledger, step, ledger.review?.enabled ? "clean, 1r" : undefined);
    const { ok, output } = await askMessageHook(work, commitMessage(ledger, { ...step, subject }));
    if (ok) continue;
    refused.push(`\n  step ${step.id}: ${subject}`);
    firstOutput ??= output;
  }
  if (firstOutput === undefined) return undefined;
  return [
    `the commit-msg hook refuses these subjects:${refused.join("")}`,
    ...(firstOutput.trim() ? [`Of the first it says:${indented(firstOutput)}`] : []),
    "Give each step a **Commit** field with a subject that it takes, or set commitSubject, and run amend.",
  ].join("\n");
}

/** As `git commit --signoff` writes it. `git commit-tree` has no such flag. */
export async function signedOff({ root, ledger }: OpenPlan, message: string): Promise<string> {
  if (!ledger.signoff) return message;
  const identity = await gitLine(root)`var GIT_COMMITTER_IDENT`;
  const line = `Signed-off-by: ${identity.slice(0, identity.lastIndexOf(">") + 1)}`;
  return message.includes(line) ? message : `${message}${line}\n`;
}

/** What a hook has said, to follow a colon. */
export function indented(output: string): string {
  return failureExcerpt(output)
    .map((line) => `\n  ${line}`)
    .join("");
}
