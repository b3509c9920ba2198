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

export async function guardChecks(): Promise<Diagnosis[]> {
  const main = realpathSync(mkdtempSync(join(tmpdir(), "dev-loop-doctor-")));
  try {
    const cwd = await throwawayPlan(main);
    const cases = [
      ["commit guard", "Bash", { command: "git commit -m wip" }, "deny", "only a verified step"],
      ["worktree guard", "Edit", { file_path: join(main, "a.txt") }, "deny", "another checkout"],
      ["ledger guard, edits", "Write", { file_path: join(cwd, LEDGER) }, "deny", "ledger"],
      ["ledger guard, shell", "Bash", { command: `echo > ${LEDGER}` }, "deny", "ledger"],
      ["a person's decisions", "Bash", { command: "dev-loop waive no-gates --reason x" }, "ask", "approval"],
    ] as const;
    const checks: Diagnosis[] = [];
    for (const [name, tool, input, decision, reason] of cases) {
      const answer = await answerTo(tool, { cwd, hook_event_name: "PreToolUse", tool_name: tool, tool_input: input });
      const fires = answer.includes(`"permissionDecision":"${decision}"`) && answer.includes(reason);
      const detail = fires
        ? `answers ${decision}`
        : `should answer ${decision}, but gave: ${oneLine(answer) || "nothing"}`;
      checks.push({ name, result: fires ? "ok" : "fail", detail, remedy: REINSTALL });
    }
    return checks;
  } catch (error) {
    return [
      { name: "guards", result: "fail", detail: `cannot be tried: ${oneLine(messageOf(error))}`, remedy: REINSTALL },
    ];
  } finally {
    rmSync(main, { recursive: true, force: true });
  }
}

async function throwawayPlan(main: string): Promise<string> {
  const identity = { NAME: "doctor", EMAIL: "doctor@example.invalid" };
  const names = Object.entries(identity).flatMap(([key, value]) =>
    ["AUTHOR", "COMMITTER"].map((role) => [`GIT_${role}_${key}`, value]),
  );
  const env = { ...Object.fromEntries(names), GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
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
