// The checks behind `doctor`, other than those of the guards. Each failure names its remedy.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { mainRoot } from "../ledger/paths.ts";
import { checkoutAskedFor, openReadOnly } from "../step/open_plan.ts";
import { checkoutOf } from "../system/checkout.cjs";
import { slugFlag } from "../system/cli.ts";
import { floorProblem, hostVersion } from "../system/floors.cjs";
import { missingPackages, PLUGIN_ROOT } from "../system/plugin_root.cjs";
import { CliError, messageOf } from "../system/rules/cli_error.ts";
import { command, oneLine } from "../system/rules/text.ts";
import { isSandboxed, SANDBOX_SETTING } from "../system/session.ts";
import { otherCopies, OUR_VERSION } from "./copies.ts";
import { readJson } from "./terminal_command.cjs";
import { USER_SETTINGS } from "./user_setup.ts";

export interface Diagnosis {
  name: string;
  /** `warn`: dev-loop works without it. */
  result: "ok" | "warn" | "fail";
  detail: string;
  /** A command, where one helps. */
  remedy?: string;
}

function versionOf(program: string): string | undefined {
  try {
    const output = execFileSync(program, ["--version"], { encoding: "utf8", stdio: "pipe", timeout: 20_000 });
    return oneLine(output.split("\n")[0] ?? "");
  } catch {
    return undefined;
  }
}

/** Hooks start the `node` on the PATH, which need not be the one that runs this. */
function required(program: "Node" | "git"): Diagnosis {
  const name = program.toLowerCase();
  const version = versionOf(name);
  const problem = floorProblem(program, version);
  if (problem) return { name, result: "fail", detail: problem, remedy: `which -a ${name}` };
  return { name, result: "ok", detail: version ?? "" };
}

function optional(name: string, use: string, remedy: string): Diagnosis {
  const version = versionOf(name);
  if (version) return { name, result: "ok", detail: version };
  return { name, result: "warn", detail: `not found, or does not start; it is for ${use}`, remedy };
}

function claudeCheck(): Diagnosis {
  const check = optional("claude", "`run` and headless reviews", "npm install -g @anthropic-ai/claude-code");
  const version = hostVersion() ?? (check.result === "ok" ? check.detail : undefined);
  const problem = version && floorProblem("Claude Code", version);
  return problem ? { name: "claude", result: "fail", detail: problem, remedy: "claude update" } : check;
}

function packagesCheck(): Diagnosis {
  const missing = missingPackages();
  if (missing.length === 0) return { name: "packages", result: "ok", detail: "installed" };
  return { name: "packages", result: "fail", detail: `missing: ${missing.join(", ")}`, remedy: "dev-loop help" };
}

export function toolChecks(): Diagnosis[] {
  return [
    required("Node"),
    required("git"),
    packagesCheck(),
    claudeCheck(),
    optional("codex", "plan reviews, which Claude does otherwise", "npm install -g @openai/codex"),
    optional("gh", "opening pull requests", "see https://cli.github.com"),
  ];
}

export function copiesCheck(): Diagnosis {
  const others = otherCopies();
  const ours = `this is ${OUR_VERSION}, in ${PLUGIN_ROOT}`;
  if (others.length === 0) return { name: "copies", result: "ok", detail: ours };
  const named = others.map(({ path, version = "an unknown version" }) => `${version} at ${path}`).join(", ");
  const advice = "One on the PATH runs in place of the plugin's, so keep only the plugin";
  const detail = `${ours}. There is also ${named}. ${advice}`;
  return { name: "copies", result: "warn", detail, remedy: "dev-loop install" };
}

/** By the effects where this command is sandboxed itself, and by the settings where it runs in a terminal. */
export function sandboxCheck(): Diagnosis {
  const name = "sandbox";
  const remedy = command("cat", USER_SETTINGS);
  const advice = `add ${SANDBOX_SETTING} to ${USER_SETTINGS}, and run dev-loop with no cd before it and no pipe after it`;
  if (isSandboxed()) return { name, result: "fail", detail: `this ran in Claude Code's sandbox; ${advice}`, remedy };

  const sandboxes = settingsFiles().map((file) => readJson(file)?.sandbox ?? {});
  const isOn = sandboxes.findLast(({ enabled }) => enabled !== undefined)?.enabled;
  const excluded = sandboxes.flatMap(({ excludedCommands = [] }) => excludedCommands);
  if (!isOn || excluded.some((pattern) => /^dev-loop[ :]?\*$/.test(pattern))) {
    return { name, result: "ok", detail: "dev-loop runs outside Claude Code's sandbox" };
  }
  return { name, result: "warn", detail: `Claude Code's sandbox is on; ${advice}` };
}

/** Each overrides those before it. */
function settingsFiles(): string[] {
  const checkout = checkoutOf(process.cwd());
  if (!checkout) return [USER_SETTINGS];
  const shared = join(checkout.root, ".claude", "settings.json");
  return [USER_SETTINGS, shared, join(mainRoot(checkout) ?? checkout.root, ".claude", "settings.local.json")];
}

export async function ledgerCheck(): Promise<Diagnosis> {
  const name = "ledger";
  const checkout = checkoutOf(process.cwd());
  try {
    const work = checkout && (await openReadOnly(slugFlag() === undefined ? checkout : checkoutAskedFor()));
    const detail = work ? `plan ${work.slug}, version ${work.ledger.version}` : "no plan runs here";
    return { name, result: "ok", detail };
  } catch (error) {
    const remedy = error instanceof CliError ? error.next : undefined;
    return { name, result: "fail", detail: messageOf(error), remedy };
  }
}
