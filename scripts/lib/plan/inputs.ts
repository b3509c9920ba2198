// What a person hands in: a draft plan, the project's `.dev-loop.yml`, and `--gate` flags.
import { rmSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Plan } from "../../../schema/plan.ts";
import { type WrittenSettings, GateName } from "../../../schema/settings.ts";
import { DRAFT } from "../ledger/rules/own_files.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readInput } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { parseNewPlan, withBullets } from "./rules/parse.ts";
import { MAX_PLAN_BYTES } from "./rules/problem.ts";
import { parseProjectSettings, PROJECT_SETTINGS } from "./rules/settings_files.ts";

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

/** Undefined where the project has no such file. One that cannot be read stops the verb, with its lines. */
export async function readProjectSettings(root: string): Promise<WrittenSettings | undefined> {
  const path = join(root, PROJECT_SETTINGS);
  const misnamed = join(root, ".dev-loop.yaml");
  if (existsSync(misnamed)) {
    const why = `Cannot use ${misnamed}: the project's settings are read only from ${PROJECT_SETTINGS}`;
    if (existsSync(path)) throw new CliError(EXIT.usage, `${why}. Move what you need there, and delete the other`);
    throw new CliError(EXIT.usage, why, command("mv", misnamed, path));
  }
  return existsSync(path) ? parseProjectSettings(await readInput(path, MAX_PLAN_BYTES)) : undefined;
}

export async function committedProjectSettings(root: string, commit: string): Promise<WrittenSettings | undefined> {
  const { ok, stdout } = await tryGit(root)`cat-file blob ${commit}:${PROJECT_SETTINGS}`;
  return ok ? parseProjectSettings(stdout) : undefined;
}

/** The values of `--gate NAME=COMMAND`. */
export function gatesFromFlags(flags: string[] = []): Record<string, string> {
  const gates: Record<string, string> = {};
  for (const flag of flags) {
    const [, name = "", line = ""] = /^([^=]*)=(.*)$/s.exec(flag) ?? [];
    if (!GateName.safeParse(name).success || !line.trim() || Object.hasOwn(gates, name)) {
      const form = 'NAME=COMMAND with a name of its own, such as "test=npm test"';
      throw new CliError(EXIT.usage, `Cannot use --gate "${flag}": it must be ${form}`);
    }
    gates[name] = line;
  }
  return gates;
}
