// Tells what kind of file sits at the ledger's path, and brings an older ledger, ours or the original plugin's, up to date.
import { explain } from "../../../../schema/common.ts";
import { Ledger, LEDGER_VERSION, type Status } from "../../../../schema/ledger.ts";
import type { Plan } from "../../../../schema/plan.ts";
import { PERSPECTIVES } from "../../../../schema/review.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import { graphFaults, learningText } from "./steps.ts";
import { newStep } from "./transitions.ts";

type Json = Record<string, unknown>;

export type LedgerFile =
  | { kind: "ours"; ledger: Ledger }
  | { kind: "original"; json: Json & { planDoc: string } }
  | { kind: "newer"; version: number }
  | { kind: "foreign" | "damaged"; why: string };

function isJson(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function identifyLedger(text: string): LedgerFile {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    return { kind: text.includes('"planDoc"') ? "damaged" : "foreign", why: `it is not JSON (${messageOf(error)})` };
  }
  if (!isJson(json) || typeof json.planDoc !== "string" || !("steps" in json)) {
    return { kind: "foreign", why: "it has no planDoc and steps" };
  }
  if (typeof json.version === "number" && json.version > LEDGER_VERSION) {
    return { kind: "newer", version: json.version };
  }
  if (!("planHash" in json)) {
    return { kind: "original", json: { ...json, planDoc: json.planDoc } };
  }
  return validated(json);
}

function validated(json: Json): LedgerFile {
  const parsed = Ledger.safeParse(json);
  if (!parsed.success) return { kind: "damaged", why: explain(Ledger, json) };
  const [fault] = graphFaults(parsed.data.steps);
  return fault ? { kind: "damaged", why: fault.cause } : { kind: "ours", ledger: upgrade(parsed.data) };
}

/**
 * Fills in the fields that a ledger may lack, so that no other code asks how old it is. Releases up to 0.2.0 had these
 * facts only in words, and so has a ledger that was rebuilt from a plan file.
 */
function upgrade(ledger: Ledger): Ledger {
  const keysIn = (text: string): string[] | undefined => text.match(/(?<=\[)f-\w+(?=\])/g) ?? undefined;
  for (const step of ledger.steps) {
    if (step.blocked) step.blocked.findings ??= keysIn(step.blocked.tasks.join("\n"));
    for (const answer of step.answers ?? []) answer.findings ??= keysIn(answer.question);
    const [, finding, reviewed] = /^Resolve review finding (\S+) of step (\d+)/.exec(step.goal) ?? [];
    if (finding) step.followsUp ??= { finding, step: Number(reviewed) };
  }
  return ledger;
}

const NO_COMMAND = /^[\s(（]*(?:n\/a\b.*|none|null|なし.*|[-–—]*|\{\{.*)[\s)）]*$/i;
const STATUSES: Record<string, Status> = { in_progress: "in-progress", completed: "done", skipped: "deferred" };

const asObject = (value: unknown): Json => (isJson(value) ? value : {});
const asArray = (value: unknown): unknown[] => [value ?? []].flat().filter((item) => item !== "");

/**
 * `facts` are our fields that the original lacks. A model wrote that ledger, so it is read leniently, and a value
 * that has to change is kept under `original`, at the top or in its step.
 */
export function migrate(json: Json, plan: Plan, facts: Json & { head: string }): LedgerFile {
  const steps = asArray(json.steps).map((step) => migrateStep(asObject(step), plan, json.currentStep));
  const unlisted = plan.steps.filter(({ id }) => !steps.some((step) => step.id === id)).map(newStep);
  const gates = Object.entries(asObject(json.gateCommands));
  const baseline = asObject(json.baseline);
  const migrated = keepingOriginals(json, {
    ...facts,
    version: LEDGER_VERSION,
    project: json.project ?? facts.project,
    branch: json.branch ?? null,
    gateCommands: Object.fromEntries(gates.filter(([, line]) => typeof line === "string" && !NO_COMMAND.test(line))),
    review: isJson(json.review) ? migrateReview(json.review) : undefined,
    currentStep: typeof json.currentStep === "number" ? json.currentStep : null,
    globalLearnings: asArray(json.globalLearnings),
  });
  // These two only gain fields, so there is no original to keep.
  return validated({
    ...migrated,
    baseline: { ...baseline, commit: baseline.commit ?? facts.head, gates: {} },
    steps: [...steps, ...unlisted],
  });
}

/** There, an empty list meant every perspective. */
function migrateReview(review: Json): Json {
  return { ...review, perspectives: asArray(review.perspectives).length > 0 ? review.perspectives : PERSPECTIVES };
}

function migrateStep(step: Json, plan: Plan, currentStep: unknown): Json {
  const planned = plan.steps.find(({ id }) => id === Number(step.id));
  const status = STATUSES[String(step.status)] ?? step.status;
  const verification = asObject(step.verification);
  const dependsOn = step.dependsOn ? asArray(step.dependsOn).map(Number) : (planned?.dependsOn ?? []);
  const blocked = { by: "request", tasks: tasksOf(verification), left: step.id !== currentStep };
  return keepingOriginals(step, {
    id: Number(step.id),
    title: step.title ?? planned?.title,
    goal: step.goal ?? planned?.goal ?? "",
    dependsOn: [...new Set(dependsOn)],
    check: planned?.check ?? null,
    files: planned?.files ?? [],
    text: planned?.text ?? `### Step ${String(step.id)} — ${String(step.title)}\n- **Goal**: ${String(step.goal)}`,
    status,
    plainCommit: status === "done" || undefined,
    learnings: asArray(step.learnings),
    verification,
    blocked: status === "blocked" ? blocked : undefined,
    deferred: status === "deferred" ? learningText(verification.notes || "deferred") : undefined,
  });
}

/** What blocks a step: the findings that its review left, or else its notes. */
function tasksOf({ review, notes }: Json): string[] {
  const findings = asArray(asObject(review).remaining).map((finding) => asObject(finding).summary ?? finding);
  return findings.length > 0 ? findings.map(learningText) : [learningText(notes || "see the step's notes")];
}

function keepingOriginals(before: Json, changes: Json): Json {
  const isReplaced = (key: string): boolean => JSON.stringify(before[key]) !== JSON.stringify(changes[key]);
  const replaced = Object.entries(before).filter(([key]) => key in changes && isReplaced(key));
  return { ...before, ...changes, ...(replaced.length > 0 && { original: Object.fromEntries(replaced) }) };
}
