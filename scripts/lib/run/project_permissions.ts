// Finds the project's permission rules that a headless Claude Code in the plan's worktree will not apply.
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { mainRoot } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { jsonOf } from "../models/client.ts";
import { readIfExists } from "../system/files.ts";
import { listed } from "../system/rules/text.ts";

const SETTINGS = join(".claude", "settings.json");

const rules = z.catch(z.array(z.string()), []);
const ProjectSettings = z.object({ permissions: z.object({ allow: rules, ask: rules, deny: rules }) });
const ClientState = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.optional(z.boolean()) })),
});

export function permissionWarnings(work: OpenPlan): string[] {
  const main = mainRoot(work) ?? work.root;
  const here = rulesIn(work.root);
  const warnings: string[] = [];

  const missing = rulesIn(main).filter((rule) => !here.includes(rule));
  if (missing.length > 0) {
    const why = `they are in the main checkout's ${SETTINGS}, but not in this worktree's`;
    const remedy = "Commit them and run `dev-loop sync`, or put them in .claude/settings.local.json";
    warnings.push(`these permission rules will not apply: ${listed(missing, 5)}; ${why}. ${remedy}.`);
  }
  if (here.some((rule) => rule.startsWith("allow ")) && !isTrusted(main)) {
    const remedy = `Start claude once in ${main} and accept its trust dialog`;
    warnings.push(
      `the allow rules in ${SETTINGS} will not apply, since Claude Code does not trust the folder. ${remedy}.`,
    );
  }
  return warnings;
}

/** Each with its kind: "deny Edit(/migrations/**)". */
function rulesIn(root: string): string[] {
  const permissions = ProjectSettings.safeParse(readJson(join(root, SETTINGS))).data?.permissions ?? {};
  return Object.entries<string[]>(permissions).flatMap(([kind, list]) => list.map((rule) => `${kind} ${rule}`));
}

/** A worktree has the trust of its main checkout. A trusted folder above that does not count. */
function isTrusted(main: string): boolean {
  const state = ClientState.safeParse(readJson(join(process.env.CLAUDE_CONFIG_DIR ?? homedir(), ".claude.json")));
  return state.data?.projects[main]?.hasTrustDialogAccepted === true;
}

function readJson(path: string): unknown {
  return jsonOf(readIfExists(path) ?? "");
}
