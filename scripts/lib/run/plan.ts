// A run's own dealings with the plan. It never keeps the work lock, which the agent's verbs need.
import { join } from "node:path";
import { lockOf } from "../ledger/paths.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { Snapshot } from "../ledger/rules/snapshot.ts";
import { reloadLedger } from "../ledger/store.ts";
import { jsonOf } from "../models/client.ts";
import { reconcile } from "../step/reconcile.ts";
import { nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import { lock, STALE_MS } from "../system/lock.ts";
import { PLUGIN_ROOT } from "../system/plugin_root.cjs";
import { runJob } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { putBack } from "../worktree/hide_own_files.ts";
import { deadlineOf } from "./rules/account.ts";
import type { UnattendedRun } from "./unattended_run.ts";

export const STDERR_LOG = join(SCRATCH, "logs", "run.log");

/** A session that starts a run must not own its steps, nor lend the agent its identity or its background subagents. */
export const WITHOUT_PARENT: NodeJS.ProcessEnv = {
  CLAUDE_PID: undefined,
  CLAUDE_CODE_SESSION_ID: undefined,
  CLAUDE_CODE_ENTRYPOINT: undefined,
  CLAUDE_CODE_SSE_PORT: undefined,
  CLAUDE_CODE_FORK_SUBAGENT: undefined,
};

/** Runs `body` with the work lock, on the reconciled ledger. A verb that was killed just now holds it a little longer. */
export async function withWorkLock<T>({ work, display }: UnattendedRun, body: () => Promise<T>): Promise<T> {
  display.clear();
  const release = await lock(lockOf(work, "work"), STALE_MS + 2000);
  if (!release) {
    throw new CliError(EXIT.refused, "another dev-loop command is still running in this plan", "dev-loop status");
  }
  try {
    await putBack(work);
    reloadLedger(work);
    await reconcile(work, "write");
    return await body();
  } finally {
    release();
  }
}

/** The plan as it is now. A stray commit inside a step is undone first, which keeps its files. */
export async function freshSnapshot(run: UnattendedRun): Promise<Snapshot> {
  const fresh = (): Promise<Snapshot> => withWorkLock(run, () => takeSnapshot(run.work));
  const snapshot = await fresh();
  if (!snapshot.stray || nextAction(snapshot).command !== "dev-loop recover") return snapshot;
  await callVerb(run, "recover");
  run.display.log(`Undid the stray commit ${snapshot.stray.head.slice(0, 7)} and kept its files.`);
  return fresh();
}

/** A failure is thrown with the verb's own words. Its exit code is `failed` where the verb's was, and else `person`. */
export async function callVerb(run: UnattendedRun, ...args: string[]): Promise<void> {
  const { work } = run;
  let reply: { error?: string; next?: string } | undefined;
  const { code } = await runJob({
    argv: [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop"), ...args, "--json"],
    cwd: work.root,
    env: WITHOUT_PARENT,
    log: join(work.root, STDERR_LOG),
    // These verbs are short, and cutting one would leave the tree half changed.
    timeoutMs: Math.max(deadlineOf(run) - Date.now(), 60_000),
    onLine: (line) => (reply = jsonOf(line) as typeof reply),
  });
  if (code === EXIT.ok) return;
  const exit = code === EXIT.failed ? EXIT.failed : EXIT.person;
  throw new CliError(exit, reply?.error ?? `dev-loop ${args[0]} exited ${code}`, reply?.next);
}
