// What the decisions about steps would do: waive, answer, defer, amend, and a review filled from a file.
import { resolve } from "node:path";
import type { Ledger, Step } from "../../schema/ledger.ts";
import { gateKey, waiversOf } from "../../scripts/lib/ledger/rules/objections.ts";
import { gatesOf } from "../../scripts/lib/ledger/rules/settings.ts";
import { dependantsOf, isOpen, stepById, stepInTree } from "../../scripts/lib/ledger/rules/steps.ts";
import { openQuestions } from "../../scripts/lib/review/rules/fates.ts";
import { describeFinding } from "../../scripts/lib/review/rules/findings.ts";
import { known } from "../../scripts/lib/shell/args.ts";
import { treeForWaivers } from "../../scripts/lib/step/park.ts";
import { waive } from "../../scripts/lib/step/rules/waive.ts";
import { readInput } from "../../scripts/lib/system/files.ts";
import { plural } from "../../scripts/lib/system/rules/text.ts";
import { askVerb, flagValue, has, planOf, type Request, section } from "./request.ts";

const MAX_FILE_BYTES = 5_000_000;

/** Keys that stand for a kind of objection, so that no objection's message explains them. */
const GENERAL_KEYS: Record<string, string> = {
  "empty-diff": "a commit that changes nothing",
  "no-gates": "a commit that no gate has checked",
  review: "a commit without a passed review",
  "commit-hook": "whatever a git hook changes in the files, unchecked",
};

function nameOf({ id, title }: Step): string {
  return `step ${id} (${title})`;
}

export async function ofWaiving(request: Request): Promise<string[]> {
  const work = await planOf(request);
  const { ledger } = work;
  const id = flagValue(request, "--step");
  const step = id === undefined ? stepInTree(ledger) : stepById(ledger, id);
  const planWide = has(request, "--plan-wide");
  const reason = flagValue(request, "--reason") ?? "";
  const tree = await treeForWaivers(work, step);
  const accepted = request.args.operands.flatMap((key) => {
    waive(ledger, step, tree, { key, reason, planWide }); // In memory: it finds the objection behind the key.
    const about = waiversOf(ledger, step).find((waiver) => waiver.key === key)?.about;
    return about ?? GENERAL_KEYS[key] ?? skippedGate(ledger, step, key);
  });
  const scope = step && !planWide ? nameOf(step) : "the whole plan";
  return [...section(`For ${scope}, it accepts`, accepted, 25), `The commit will record as your reason: "${reason}"`];
}

function skippedGate(ledger: Ledger, step: Step | undefined, key: string): string[] {
  const gate = gatesOf(ledger, step).find(({ name }) => gateKey(name) === key);
  if (!gate) return [key];
  const result = (step?.evidence?.gates ?? ledger.checked)?.results.find(({ name }) => name === gate.name);
  const failures = Object.keys(result?.known?.failures ?? {});
  return [
    `that the gate ${gate.name} is not run: ${gate.command}`,
    ...section("Failing when it last ran", failures, 5),
  ];
}

export async function ofAnswering(request: Request): Promise<string[]> {
  const { ledger } = await planOf(request);
  const [id = "", ...words] = request.args.operands;
  const step = stepById(ledger, id);
  const asked = [...(step.blocked?.tasks ?? []), ...openQuestions(ledger, step).map(describeFinding)];
  return [
    ...section(`Open in ${nameOf(step)}`, asked),
    `The agent and the reviewers of step ${step.id} will take this as your answer: "${words.join(" ")}"`,
  ];
}

export async function ofDeferring(request: Request): Promise<string[]> {
  const { ledger } = await planOf(request);
  const step = stepById(ledger, request.args.operands[0] ?? "");
  const dependants = dependantsOf(ledger, step).filter(isOpen);
  return [
    `The plan could finish without ${nameOf(step)}.`,
    ...section("Put off with it, since they depend on it", dependants.map(nameOf)),
  ];
}

export async function ofAmending(request: Request): Promise<string[]> {
  const { root } = await planOf(request);
  const file = flagValue(request, "--plan") ?? "";
  const text = await textOf(request, file);
  const reason = flagValue(request, "--reason");
  const words = ["amend", "--dry-run", "--plan=-", ...(reason ? [`--reason=${reason}`] : [])];
  const { changes } = await askVerb<{ changes: string[] }>(root, words, text);
  return changes.length > 0 ? changes.flatMap((change) => change.split("\n")) : ["No step or setting would change."];
}

export async function ofFindings(request: Request): Promise<string[]> {
  const text = await textOf(request, flagValue(request, "--findings") ?? "");
  const reports: { perspective?: string; findings?: unknown[] }[] = [JSON.parse(text)].flat();
  const counts = reports.map(
    ({ perspective, findings = [] }) => `${perspective}: ${plural(findings.length, "finding")}`,
  );
  return section("These reports would count as the review, although no reviewer is known to have written them", counts);
}

/** What the verb would read from `file`. What is on disk now does not count if the same line writes it first. */
async function textOf({ cwd, input, before }: Request, file: string): Promise<string> {
  const path = resolve(cwd, file);
  const writer = before.findLast(({ writes }) => writes.includes(path));
  if (file !== "-" && !writer) return readInput(path, MAX_FILE_BYTES);
  const isHeredoc = writer?.argv.join(" ") === "cat" && !writer.source.split("\n")[0]?.includes(">>");
  const written = isHeredoc ? writer.input : undefined;
  const text = known(file === "-" ? input : written);
  if (text === undefined) throw new Error("its input is made by this same line. Have the agent save the file first");
  return text;
}
