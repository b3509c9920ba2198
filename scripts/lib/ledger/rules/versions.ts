// Tells what kind of file sits at the ledger's path, and migrates the original dev-loop plugin's ledger to ours.
import { explain } from "../../../../schema/explain.ts";
import { Ledger, LEDGER_VERSION, type Status } from "../../../../schema/ledger.ts";
import type { Plan } from "../../../../schema/plan.ts";
import { PERSPECTIVES } from "../../../../schema/review.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import { graphFaults } from "./dependency_graph.ts";
import { learningText } from "./steps.ts";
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
  return fault ? { kind: "damaged", why: fault.cause } : { kind: "ours", ledger: parsed.data };
}

const NO_COMMAND = /^[\s(（]*(?:n\/a\b.*|none|null|なし.*|[-–—]*|\{\{.*)[\s)）]*$/i;
const STATUSES: Record<string, Status> = { in_progress: "in-progress", completed: "done", skipped: "deferred" };

/**
 * `facts` are our fields that the original lacks. A model wrote that ledger, so it is read leniently, and a value
 * that has to change is kept under `original`, at the top or in its step.
 */
export function migrate(json: Json, plan: Plan, facts: Json & { head: string }): LedgerFile {
  const object = (value: unknown): Json => (isJson(value) ? value : {});
  const array = (value: unknown): unknown[] => [value ?? []].flat().filter((item) => item !== "");
  const commands = Object.entries(object(json.gateCommands));
  const review = isJson(json.review) ? json.review : undefined;
  const steps = array(json.steps)
    .map(object)
    .map((step) => {
      const planned = plan.steps.find(({ id }) => id === Number(step.id));
      const status = STATUSES[String(step.status)] ?? step.status;
      const verification = object(step.verification);
      const remaining = array(object(verification.review).remaining).map(
        (finding) => object(finding).summary ?? finding,
      );
      const tasks = (remaining.length > 0 ? remaining : [verification.notes || "see the step's notes"]).map(
        learningText,
      );
      return keepingOriginals(step, {
        id: Number(step.id),
        title: step.title ?? planned?.title,
        goal: step.goal ?? planned?.goal ?? "",
        dependsOn: [
          ...new Set([...array(step.dependsOn).map(Number), ...(step.dependsOn ? [] : (planned?.dependsOn ?? []))]),
        ],
        check: planned?.check ?? null,
        files: planned?.files ?? [],
        text: planned?.text ?? `### Step ${String(step.id)} — ${String(step.title)}\n- **Goal**: ${String(step.goal)}`,
        status,
        plainCommit: status === "done" || undefined,
        learnings: array(step.learnings),
        verification,
        blocked: status === "blocked" ? { by: "request", tasks, left: step.id !== json.currentStep } : undefined,
        deferred: status === "deferred" ? learningText(verification.notes || "deferred") : undefined,
      });
    });
  const unlisted = plan.steps.filter(({ id }) => !steps.some((step) => step.id === id)).map(newStep);
  return validated(
    keepingOriginals(
      json,
      {
        ...facts,
        version: LEDGER_VERSION,
        project: json.project ?? facts.project,
        branch: json.branch ?? null,
        gateCommands: Object.fromEntries(
          commands.filter(([, line]) => typeof line === "string" && !NO_COMMAND.test(line)),
        ),
        // There, an empty list meant every perspective.
        review: review && {
          ...review,
          perspectives: array(review.perspectives).length > 0 ? review.perspectives : PERSPECTIVES,
        },
        baseline: { ...object(json.baseline), commit: object(json.baseline).commit ?? facts.head, gates: {} },
        currentStep: typeof json.currentStep === "number" ? json.currentStep : null,
        globalLearnings: array(json.globalLearnings),
        steps: [...steps, ...unlisted],
      },
      "steps",
      "baseline",
    ),
  );
}

function keepingOriginals(before: Json, changes: Json, ...extendedOnly: string[]): Json {
  const replaced = Object.keys(changes).filter(
    (key) =>
      key in before && !extendedOnly.includes(key) && JSON.stringify(before[key]) !== JSON.stringify(changes[key]),
  );
  const original =
    replaced.length > 0 ? { original: Object.fromEntries(replaced.map((key) => [key, before[key]])) } : {};
  return { ...before, ...changes, ...original };
}
