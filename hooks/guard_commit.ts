// Takes over from `guard_bash`. Only one plain commit of a verified tree, under the step's subject, may pass.
import { type Answer, Payload } from "../schema/hooks.ts";
import { decisionsIn } from "../scripts/lib/shell/decisions.ts";
import { openReadOnly } from "../scripts/lib/step/open_plan.ts";
import { subjectOf } from "../scripts/lib/step/rules/commit_message.ts";
import { nextFor } from "../scripts/lib/step/snapshot.ts";
import { CliError } from "../scripts/lib/system/rules/cli_error.ts";
import { neutralize } from "../scripts/lib/system/rules/text.ts";
import { decide, nextLine } from "./lib/answers.ts";
import { type PlanCommit, planCommits, shellLineOf } from "./lib/shell_line.ts";

interface Refusal {
  why: string;
  command: string | null | undefined;
}

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const { calls } = shellLineOf(payload);
  const [commit, ...further] = planCommits(calls);
  const refusal = commit && (await refusalOf(commit, further).catch(asRefusal));
  if (!commit || !refusal) return decisionsIn(calls).length > 0 ? { handOver: "ask_person" } : undefined;

  const why = `Cannot commit on plan ${commit.plan.slug}'s branch: ${neutralize(refusal.why)}`;
  return decide("deny", `${why}\n${nextLine(payload, commit.plan, refusal.command)}`);
}

async function refusalOf(commit: PlanCommit, further: PlanCommit[]): Promise<Refusal | undefined> {
  const work = await openReadOnly(commit.plan);
  if (!work) return undefined;
  const { kind, why, command, step } = await nextFor(work);
  if (kind !== "commit" || !step) {
    const aboutMerges = commit.plain ? "" : ". The base comes in through `dev-loop sync`";
    return { why: `only a verified step is committed here, and ${why}${aboutMerges}`, command };
  }
  const subject = subjectOf(work.ledger, step);
  if (commit.plain && further.length === 0 && commit.message?.startsWith(subject)) return undefined;
  return {
    why: `the step is verified, but only one plain \`git commit\` with the subject "${subject}" passes`,
    command,
  };
}

function asRefusal(error: unknown): Refusal {
  if (error instanceof CliError) return { why: error.message, command: error.next };
  throw error;
}
