#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Check the installation, and prove that the guards fire.
//
// Usage: dev-loop doctor
// It changes nothing in your repository.
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { isLinked, otherCopies, OUR_VERSION, STATUS_LINE, USER_SETTINGS } from "./lib/doctor/copies.ts";
import { readJson } from "./lib/doctor/terminal_command.cjs";
import { LEDGER } from "./lib/ledger/rules/own_files.ts";
import { claude, codex } from "./lib/models/clients.ts";
import { checkoutAskedFor, openReadOnly } from "./lib/step/open_plan.ts";
import { checkoutOf } from "./lib/system/checkout.cjs";
import { cli, done, say, slugFlag } from "./lib/system/cli.ts";
import { isSandboxed, SANDBOX_ADVICE } from "./lib/system/environment.ts";
import { withTemporaryFolder } from "./lib/system/files.ts";
import { git, run } from "./lib/system/git.ts";
import { CliError, EXIT, messageOf } from "./lib/system/rules/cli_error.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";
import { floorProblem, hostVersion, PLUGIN_ROOT } from "./lib/system/runtime.cjs";

interface Diagnosis {
  name: string;
  /** `warn`: dev-loop works without it. */
  result: "ok" | "warn" | "fail";
  detail: string;
  /** A command, where one helps. */
  remedy?: string;
}

const REINSTALL = "claude plugin update dev-loop@dev-loop-marketplace";

interface Trial {
  name: string;
  tool: string;
  input: object;
  decision: "deny" | "ask";
  /** Words that only the right guard says. */
  reason: string;
}

cli(import.meta.url, {});
const checks = [
  required("Node"),
  required("git"),
  claudeCheck(),
  optional("codex", "plan reviews, which Claude does otherwise", codex.install),
  optional("gh", "opening pull requests", "see https://cli.github.com"),
  copiesCheck(),
  sandboxCheck(),
  await ledgerCheck(),
  ...(await guardChecks()),
];
for (const { name, result, detail, remedy } of checks) {
  say(`${result.padEnd(4)} ${name}: ${detail}${remedy ? `. Remedy: ${remedy}` : ""}`);
}
if (!isLinked()) say("", "`dev-loop install` puts dev-loop in your own terminal, and sets up the status line.");

const thisCopy = command("node", join(PLUGIN_ROOT, "hooks", "launch.cjs"), "status_line");
const statusLine = isLinked() ? STATUS_LINE : { type: "command", command: thisCopy };
const failed = checks.find(({ result }) => result === "fail");
done(failed?.remedy ?? "dev-loop status", { checks, statusLine }, failed ? EXIT.person : EXIT.ok);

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
  const check = optional("claude", "`run` and headless reviews", claude.install);
  const version = hostVersion() ?? (check.result === "ok" ? check.detail : undefined);
  const problem = version && floorProblem("Claude Code", version);
  return problem ? { name: "claude", result: "fail", detail: problem, remedy: "claude update" } : check;
}

function copiesCheck(): Diagnosis {
  const others = otherCopies();
  const ours = `this is ${OUR_VERSION}, in ${PLUGIN_ROOT}`;
  if (others.length === 0) return { name: "copies", result: "ok", detail: ours };
  const named = others.map(({ path, version = "an unknown version" }) => `${version} at ${path}`).join(", ");
  const advice = "One on the PATH runs in place of the plugin's, so keep only the plugin";
  const detail = `${ours}. There is also ${named}. ${advice}`;
  return { name: "copies", result: "warn", detail, remedy: "dev-loop install" };
}

function sandboxCheck(): Diagnosis {
  const name = "sandbox";
  if (!isSandboxed()) return { name, result: "ok", detail: "this command ran outside Claude Code's sandbox" };
  return { name, result: "fail", detail: oneLine(SANDBOX_ADVICE), remedy: command("cat", USER_SETTINGS) };
}

async function ledgerCheck(): Promise<Diagnosis> {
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

/** Sends real payloads to the commands in hooks.json, about a throwaway plan. */
async function guardChecks(): Promise<Diagnosis[]> {
  try {
    return await withTemporaryFolder(async (folder) => {
      const main = realpathSync(folder);
      const worktree = await throwawayPlan(main);
      const checks: Diagnosis[] = [];
      for (const trial of trials(main, worktree)) checks.push(await guardCheck(trial, worktree));
      return checks;
    });
  } catch (error) {
    const detail = `cannot be tried: ${oneLine(messageOf(error))}`;
    return [{ name: "guards", result: "fail", detail, remedy: REINSTALL }];
  }
}

function trials(main: string, worktree: string): Trial[] {
  const bash = (command: string): Pick<Trial, "tool" | "input"> => ({ tool: "Bash", input: { command } });
  const write = (file: string): Pick<Trial, "tool" | "input"> => ({ tool: "Write", input: { file_path: file } });
  return [
    { name: "commit guard", ...bash("git commit -m wip"), decision: "deny", reason: "only a verified step" },
    { name: "worktree guard", ...write(join(main, "a.txt")), decision: "deny", reason: "another checkout" },
    { name: "ledger guard, edits", ...write(join(worktree, LEDGER)), decision: "deny", reason: "ledger" },
    { name: "ledger guard, shell", ...bash(`echo > ${LEDGER}`), decision: "deny", reason: "ledger" },
    { name: "a person's decisions", ...bash("dev-loop defer 1 --reason x"), decision: "ask", reason: "step 1 (Try)" },
  ];
}

async function guardCheck({ name, tool, input, decision, reason }: Trial, cwd: string): Promise<Diagnosis> {
  const answer = await answerTo(tool, { cwd, hook_event_name: "PreToolUse", tool_name: tool, tool_input: input });
  const fires = answer.includes(`"permissionDecision":"${decision}"`) && answer.includes(reason);
  if (fires) return { name, result: "ok", detail: `answers ${decision}` };
  const detail = `should answer ${decision}, but gave: ${oneLine(answer) || "nothing"}`;
  return { name, result: "fail", detail, remedy: REINSTALL };
}

async function throwawayPlan(main: string): Promise<string> {
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  await git(main, { env })`init -q`;
  await git(main, { env })`config user.name doctor`;
  await git(main, { env })`config user.email doctor@example.invalid`;
  await git(main, { env })`commit -q --allow-empty -m Begin`;
  const init = [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop"), "init", "--plan", "-", "--slug", "doctor"];
  const { ok, stderr } = await run(main, { env, input: "### Step 1 — Try\nGoal: try the guards\n" })`${init}`;
  if (!ok) throw new Error(stderr);
  return join(main, ".worktrees", "doctor");
}

async function answerTo(tool: string, payload: { cwd: string; [key: string]: unknown }): Promise<string> {
  const wiring: { matcher: string; hooks: { command: string; args: string[] }[] }[] = readJson(
    join(PLUGIN_ROOT, "hooks", "hooks.json"),
  ).hooks.PreToolUse;
  const hook = wiring.find(({ matcher }) => matcher.split("|").includes(tool))?.hooks[0];
  if (!hook) return `no hook for ${tool}`;
  const argv = [hook.command, ...hook.args].map((word) => word.replace("${CLAUDE_PLUGIN_ROOT}", () => PLUGIN_ROOT));
  const { stdout, stderr } = await run(payload.cwd, { input: JSON.stringify(payload) })`${argv}`;
  return stdout || stderr;
}
