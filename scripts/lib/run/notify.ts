// Calls the user's `--notify` command. The event goes to its standard input, so no model's words reach a shell line.
import { join } from "node:path";
import type { Ending } from "../../../schema/run.ts";
import { backupOf } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { needsOf, needsText } from "../report/rules/needs.ts";
import type { PlanRecord } from "../report/rules/record.ts";
import { progressText } from "../report/rules/report.ts";
import { runJob } from "../system/process.ts";
import { messageOf } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";

export interface Notifier {
  /** Tells of the first thing that comes to need a person in this run. The run does not wait for the command. */
  noticeNeeds: (record: PlanRecord) => void;
  /** Resolves once every call has ended. */
  ended: (ending: Ending, record: PlanRecord) => Promise<void>;
}

const TIMEOUT_MS = 30_000;

export function notifierFor(work: OpenPlan, line: string | undefined, log: (line: string) => void): Notifier {
  const knownBefore = needsOf(work.ledger).map(({ step }) => step);
  let hasTold = false;
  let calls = Promise.resolve();

  function send(event: "needs-you" | "ended", record: PlanRecord, fields: object): void {
    if (line === undefined) return;
    const payload = { event, plan: work.slug, worktree: work.root, needsYou: record.needsYou, ...fields };
    const input = `${JSON.stringify(payload)}\n`;
    calls = calls
      .then(() => call(work, line, input))
      .catch((error: unknown) => log(`Warning: --notify failed: ${messageOf(error)}`));
  }

  function noticeNeeds(record: PlanRecord): void {
    const need = record.needsYou.find(({ step }) => !knownBefore.includes(step));
    if (hasTold || !need) return;
    hasTold = true;
    send("needs-you", record, { step: need.step, message: oneLine(`${work.slug}: ${need.title}`) });
  }

  function ended({ reason, why }: Ending, record: PlanRecord): Promise<void> {
    noticeNeeds(record);
    const news = [`the run ended because ${why}`, progressText(record), needsText(record.needsYou)].filter(Boolean);
    send("ended", record, { ended: reason, why, message: oneLine(`${work.slug}: ${news.join("; ")}`) });
    return calls;
  }

  return { noticeNeeds, ended };
}

async function call(work: OpenPlan, line: string, input: string): Promise<void> {
  const log = join(backupOf(work).folder, "logs", "notify.log");
  const { code, cut } = await runJob({
    argv: ["sh", "-c", line],
    cwd: process.cwd(),
    input,
    log,
    timeoutMs: TIMEOUT_MS,
  });
  if (cut) throw new Error(`it was stopped after ${TIMEOUT_MS / 1000} s; its output is in ${log}`);
  if (code !== 0) throw new Error(`exit code ${code}; its output is in ${log}`);
}
