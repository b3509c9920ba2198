// Proves that each guard fires: it sends real payloads to the commands in hooks.json, about a throwaway plan.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { run } from "../system/command.ts";
import { git } from "../system/git.ts";
import { PLUGIN_ROOT } from "../system/plugin_root.cjs";
import { messageOf } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import type { Diagnosis } from "./checks.ts";

const REINSTALL = "claude plugin update dev-loop@dev-loop-marketplace";

interface Wiring {
  hooks: { PreToolUse: { matcher: string; hooks: { command: string; args: string[] }[] }[] };
}

interface Trial {
  name: string;
  tool: string;
  input: object;
  decision: "deny" | "ask";
  /** Words that only the right guard says. */
  reason: string;
}

const COMMITTER = {
  GIT_AUTHOR_NAME: "doctor",
  GIT_AUTHOR_EMAIL: "doctor@example.invalid",
  GIT_COMMITTER_NAME: "doctor",
  GIT_COMMITTER_EMAIL: "doctor@example.invalid",
};

export async function guardChecks(): Promise<Diagnosis[]> {
  const main = realpathSync(mkdtempSync(join(tmpdir(), "dev-loop-doctor-")));
  try {
    const worktree = await throwawayPlan(main);
    const checks: Diagnosis[] = [];
    for (const trial of trials(main, worktree)) checks.push(await check(trial, worktree));
    return checks;
  } catch (error) {
    const detail = `cannot be tried: ${oneLine(messageOf(error))}`;
    return [{ name: "guards", result: "fail", detail, remedy: REINSTALL }];
  } finally {
    rmSync(main, { recursive: true, force: true });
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

async function check({ name, tool, input, decision, reason }: Trial, cwd: string): Promise<Diagnosis> {
  const answer = await answerTo(tool, { cwd, hook_event_name: "PreToolUse", tool_name: tool, tool_input: input });
  const fires = answer.includes(`"permissionDecision":"${decision}"`) && answer.includes(reason);
  if (fires) return { name, result: "ok", detail: `answers ${decision}` };
  const detail = `should answer ${decision}, but gave: ${oneLine(answer) || "nothing"}`;
  return { name, result: "fail", detail, remedy: REINSTALL };
}

async function throwawayPlan(main: string): Promise<string> {
  const env = { ...COMMITTER, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  await git(main, { env })`init -q`;
  await git(main, { env })`commit -q --allow-empty -m Begin`;
  const init = [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop"), "init", "--plan", "-", "--slug", "doctor"];
  const { ok, stderr } = await run(main, { env, input: "### Step 1 — Try\nGoal: try the guards\n" })`${init}`;
  if (!ok) throw new Error(stderr);
  return join(main, ".worktrees", "doctor");
}

async function answerTo(tool: string, payload: { cwd: string; [key: string]: unknown }): Promise<string> {
  const wiring: Wiring = JSON.parse(readFileSync(join(PLUGIN_ROOT, "hooks", "hooks.json"), "utf8"));
  const hook = wiring.hooks.PreToolUse.find(({ matcher }) => matcher.split("|").includes(tool))?.hooks[0];
  if (!hook) return `no hook for ${tool}`;
  const argv = [hook.command, ...hook.args].map((word) => word.replace("${CLAUDE_PLUGIN_ROOT}", () => PLUGIN_ROOT));
  const { stdout, stderr } = await run(payload.cwd, { input: JSON.stringify(payload) })`${argv}`;
  return stdout || stderr;
}
