// Stop. Reconciles the ledger, and reminds the step's owner of unverified work: once per fingerprint, three times a step.
import { type Answer, Payload } from "../schema/hooks.ts";
import { takeSaid } from "../scripts/io/cli.ts";
import { update } from "../scripts/io/ledger.ts";
import { isLocked } from "../scripts/io/lock.ts";
import { lockOf } from "../scripts/io/places.ts";
import { inspect } from "../scripts/io/snapshot.ts";
import { hash } from "../scripts/rules/hash.ts";
import { type Action, nextAction } from "../scripts/rules/next.ts";
import { evidenceOf, fingerprintOf, stepById, stepInProgress } from "../scripts/rules/steps.ts";
import { Stop } from "../scripts/rules/stop.ts";
import { inert } from "../scripts/rules/text.ts";
import { from, owns, sessionPlan } from "./_plans.ts";
import { reconciled } from "./_reconciled.ts";

const MOST_REMINDERS = 3;
const UNFINISHED: Action["kind"][] = ["gate", "review", "fix", "commit", "stray"];

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const plan = sessionPlan(payload);
  if (!plan || isLocked(lockOf(plan, "work"))) return undefined;
  const work = await reconciled(plan);
  if (work instanceof Stop) return undefined;
  const [said, step] = [takeSaid(), stepInProgress(work.ledger)];
  if (said.length > 0) return { systemMessage: `dev-loop: ${said.join(" ")}` };

  const waiting = payload.background_tasks?.some(({ status, agent_type: agent }) => agent && status === "running");
  const reminded = step?.evidence?.reminded ?? [];
  if (!step || !owns(payload, plan) || waiting || reminded.length >= MOST_REMINDERS) return undefined;
  const snapshot = await inspect(work);
  const { kind, why, command } = nextAction(snapshot);
  const mark = hash([fingerprintOf(work.ledger, snapshot.tree.hash, step), snapshot.stray?.head]);
  if (!UNFINISHED.includes(kind) || reminded.includes(mark)) return undefined;

  await update(work, (ledger) => evidenceOf(stepById(ledger, step.id)).reminded.push(mark));
  const advice = "Go on, or if it needs a person, say so with `dev-loop block --reason TEXT`";
  return {
    decision: "block",
    reason: `Step ${step.id} is not done: ${inert(why)}. ${advice}.\nNext: ${from(payload.cwd, plan, command)}`,
  };
}
