// Takes over from `guard_bash`. Only one plain commit of a verified tree, under the step's subject, may pass.
import { type Answer, Payload } from "../schema/hooks.ts";
import { decisionsIn } from "../scripts/lib/shell/decisions.ts";
import { readShell } from "../scripts/lib/shell/read.ts";
import { openReadOnly } from "../scripts/lib/step/open_plan.ts";
import { subjectOf } from "../scripts/lib/step/rules/commit_message.ts";
import { nextFor } from "../scripts/lib/step/snapshot.ts";
import { CliError } from "../scripts/lib/system/rules/cli_error.ts";
import { neutralize } from "../scripts/lib/system/rules/text.ts";
import { askFor, decide } from "./lib/answers.ts";
import { HOME, planCommits } from "./lib/plan_commits.ts";
import { commandFrom } from "./lib/session_plans.ts";

export async function answer(input: unknown): Promise<Answer> {
  const { cwd, tool_input: tool } = Payload.parse(input);
  const { calls } = readShell(tool?.command ?? "", cwd, HOME);
  const [commit, second] = planCommits(calls);
  if (!commit) return undefined;
  const deny = (why: string, next: string | null): Answer =>
    decide(
      "deny",
      `Cannot commit on plan ${commit.plan.slug}'s branch: ${neutralize(why)}\nNext: ${commandFrom(cwd, commit.plan, next)}`,
    );

  try {
    const work = await openReadOnly(commit.plan);
    if (!work) return undefined;
    const { kind, why, command, step } = await nextFor(work);
    const others = commit.plain ? "" : ". The base comes in through `dev-loop sync`";
    if (kind !== "commit" || !step) return deny(`only a verified step is committed here, and ${why}${others}`, command);
    const subject = subjectOf(work.ledger, step);
    if (commit.plain && !second && commit.message?.startsWith(subject)) return askFor(decisionsIn(calls));
    return deny(
      `the step is verified, but only one plain \`git commit\` with the subject "${subject}" passes`,
      command,
    );
  } catch (error) {
    if (error instanceof CliError) return deny(error.message, error.next ?? null);
    throw error;
  }
}
