// A plan that someone hands to `init` or `amend`.
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Plan } from "../../../schema/plan.ts";
import { DRAFT } from "../ledger/rules/own_files.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readInput } from "../system/files.ts";
import { parseNewPlan, withBullets } from "./rules/parse.ts";
import { MAX_PLAN_BYTES } from "./rules/problem.ts";

export interface Draft {
  /** The text to save as the plan file. */
  source: string;
  plan: Plan;
}

export async function readDraftText(file: string): Promise<string> {
  return stripVTControlCharacters(await readInput(file, MAX_PLAN_BYTES)).replace(/\r\n?/g, "\n");
}

/** `stored` is the plan that the draft revises, if there is one. */
export function parseDraft(text: string, stored?: string): Draft {
  const plan = parseNewPlan(text, stored);
  return { source: withBullets(text), plan };
}

/** Our own draft has done its job once the plan file holds it. Left there, it would pass for a newer one. */
export function consumeDraft({ root }: Checkout, file: string): void {
  if (resolve(file) !== join(root, DRAFT)) return;
  rmSync(file);
  say(`The draft ${DRAFT} has become the plan file.`);
}
