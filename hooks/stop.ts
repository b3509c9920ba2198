// Stop. Reconciles the ledger, and reminds the step's owner of unverified work: once per fingerprint, three times a step.
import { type Answer, Payload } from "../schema/hooks.ts";
import { lockOf } from "../scripts/lib/ledger/paths.ts";
import { fingerprintOf } from "../scripts/lib/ledger/rules/evidence.ts";
import { evidenceOf, stepInProgress } from "../scripts/lib/ledger/rules/steps.ts";
import { update } from "../scripts/lib/ledger/store.ts";
import { reconciled } from "../scripts/lib/step/reconcile.ts";
import { type Action, nextAction } from "../scripts/lib/step/rules/next.ts";
import { takeSnapshot } from "../scripts/lib/step/snapshot.ts";
import { takeSaid } from "../scripts/lib/system/cli.ts";
import { unattendedStepId } from "../scripts/lib/system/environment.ts";
import { isLocked } from "../scripts/lib/system/files.ts";
import { CliError } from "../scripts/lib/system/rules/cli_error.ts";
import { hash } from "../scripts/lib/system/rules/hash.ts";
import { neutralize } from "../scripts/lib/system/rules/text.ts";
import { nextLine } from "./lib/answers.ts";
import { owns, sessionPlan } from "./lib/session_plans.ts";

const MAX_REMINDERS = 3;
const UNFINISHED: Action["kind"][] = ["gate", "review", "fix", "commit", "stray"];

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const plan = sessionPlan(payload);
  if (!plan || payload.permission_mode === "plan" || isLocked(lockOf(plan, "work"))) return undefined;
  const work = await reconciled(plan);
  if (work instanceof CliError) return undefined;
  const said = takeSaid();
  if (said.length > 0) return { systemMessage: `dev-loop: ${said.join(" ")}` };

  const step = stepInProgress(work.ledger);
  const reminded = step?.evidence?.reminded ?? [];
  if (!step || !owns(payload, plan) || isWaiting(payload) || reminded.length >= MAX_REMINDERS) return undefined;
  const snapshot = await takeSnapshot(work);
  const { kind, why, command } = nextAction(snapshot);
  const mark = hash([fingerprintOf(work.ledger, snapshot.tree.hash, step), snapshot.stray?.head]);
  if (!UNFINISHED.includes(kind) || reminded.includes(mark)) return undefined;

  await update(work, () => evidenceOf(step).reminded.push(mark));
  const reminder = `Step ${step.id} is not done: ${neutralize(why)}. ${advice()}`;
  return { decision: "block", reason: `${reminder}\n${nextLine(payload, plan, command)}` };
}

/** For a subagent, or for the user's answer. In an unattended run there is no user to wait for. */
function isWaiting({ background_tasks: tasks = [], last_assistant_message: message }: Payload): boolean {
  if (tasks.some(({ status, agent_type: agent }) => agent && status === "running")) return true;
  return unattendedStepId() === undefined && asksUser(message ?? "");
}

function advice(): string {
  return unattendedStepId() === undefined
    ? "If you are waiting for the user, end your turn again. Otherwise carry on."
    : "Carry on, or if it needs a person, say so with `dev-loop block --reason TEXT`.";
}

// Below: whether the agent ended its turn to ask the user something.

const CLOSING_CHARACTERS = 800;
const CODE = /```[^]*?```|`[^`\n]*`/g;
const QUESTION_MARK = /\?(?![\w.=?/])|[？؟]/;
/** A question that the agent answers itself goes on in the same line. */
const UNANSWERED = /[?？؟][*_")]*[ \t]*$/m;
const REQUEST = /\b(?:let me know|tell me|please (?:confirm|choose|decide|advise))\b/i;
const TO_THE_USER = /\b(?:(?:should|shall|may|can) (?:I|we)|(?:do|would|can|could|are) you)\b[^?\n]{0,500}\?/i;

/** Options of any length may follow a question. Near the end, any question mark counts. */
export function asksUser(message: string): boolean {
  const prose = message.replace(CODE, "code");
  if (QUESTION_MARK.test(prose.slice(-CLOSING_CHARACTERS))) return true;
  return [UNANSWERED, REQUEST, TO_THE_USER].some((pattern) => pattern.test(prose));
}
