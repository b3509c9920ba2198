// A run's own dealings with its plan: its record in the ledger, its looks at the worktree, and the verbs that it calls itself.
// It never keeps the work lock, which the agent's verbs need.
import { join } from "node:path";
import { lockOf } from "../ledger/paths.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { Snapshot } from "../ledger/rules/snapshot.ts";
import { type OpenPlan, reloadLedger, update } from "../ledger/store.ts";
import { jsonOf } from "../models/clients.ts";
import { reconcile } from "../step/reconcile.ts";
import { nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import { lock, STALE_MS } from "../system/files.ts";
import { runJob } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";
import { putBack } from "../worktree/during_gates.ts";
import { type Account, deadlineOf } from "./rules/limits.ts";
import type { Display, Notify } from "./watching.ts";

export interface UnattendedRun extends Account {
  work: OpenPlan;
  /** What follows `--`. */
  claudeArguments: string[];
  display: Display;
  notify: Notify;
}

export async function saveRecord({ work, record }: Pick<UnattendedRun, "work" | "record">): Promise<void> {
  await update(work, (ledger) => {
    // A run that started no agent has nothing to tell once another has followed it.
    const earlier = (ledger.runs ?? []).filter(({ began, sessions }) => began !== record.began && sessions.length > 0);
    ledger.runs = [...earlier, record];
  });
}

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
