#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Check the installation, and prove that the guards fire.
//
// Usage: dev-loop doctor
// It changes nothing in your repository.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { isLinked, otherCopies, OUR_VERSION, STATUS_LINE, USER_SETTINGS } from "./lib/doctor/copies.ts";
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
const HOOK_LAUNCHER = join(PLUGIN_ROOT, "hooks", "launch.cjs");

/** Each has words that only the right guard says. A `file` is relative to the throwaway plan's worktree. */
const TRIALS = [
  { name: "commit guard", command: "git commit -m wip", decision: "deny", words: "only a verified step" },
  { name: "worktree guard", file: "../../a.txt", decision: "deny", words: "another checkout" },
  { name: "ledger guard, edits", file: LEDGER, decision: "deny", words: "ledger" },
  { name: "ledger guard, shell", command: `echo > ${LEDGER}`, decision: "deny", words: "ledger" },
  { name: "a person's decisions", command: "dev-loop defer 1 --reason x", decision: "ask", words: "step 1 (Try)" },
];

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

const statusLine = isLinked()
  ? STATUS_LINE
  : { type: "command", command: command("node", HOOK_LAUNCHER, "status_line") };
const failed = checks.find(({ result }) => result === "fail");
done(failed?.remedy ?? "dev-loop status", { checks, statusLine }, failed ? EXIT.person : EXIT.ok);

function versionOf(program: string): string | undefined {
  const { status, stdout } = spawnSync(program, ["--version"], { encoding: "utf8", timeout: 20_000 });
  return status === 0 ? oneLine(stdout.split("\n")[0] ?? "") : undefined;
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

/** Sends real payloads to the hooks, about a throwaway plan. */
async function guardChecks(): Promise<Diagnosis[]> {
  try {
    return await withTemporaryFolder(async (folder) => {
      const worktree = await throwawayPlan(folder);
      return Promise.all(TRIALS.map((trial) => guardCheck(trial, worktree)));
    });
  } catch (error) {
    const detail = `cannot be tried: ${oneLine(messageOf(error))}`;
    return [{ name: "guards", result: "fail", detail, remedy: REINSTALL }];
  }
}

async function guardCheck(trial: (typeof TRIALS)[number], cwd: string): Promise<Diagnosis> {
  const { name, command, file, decision, words } = trial;
  const input = JSON.stringify({ cwd, tool_input: { command, file_path: file } });
  const { stdout, stderr } = await run(cwd, { input })`node ${HOOK_LAUNCHER} ${file ? "guard_edit" : "guard_bash"}`;
  const fires = stdout.includes(`"permissionDecision":"${decision}"`) && stdout.includes(words);
  if (fires) return { name, result: "ok", detail: `answers ${decision}` };
  const detail = `should answer ${decision}, but gave: ${oneLine(stdout || stderr) || "nothing"}`;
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
