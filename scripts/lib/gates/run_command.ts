// Runs one gate's command, with closed stdin, CI=1, a timeout and a log, and reads what it printed if it is red.
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { requireCheckout } from "../ledger/paths.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { FAILURE_NOTE, gateArgv } from "../shell/gate_shell.ts";
import { progress } from "../system/cli.ts";
import { namesIn } from "../system/files.ts";
import { type JobResult, MAX_OUTPUT_BYTES, runJob } from "../system/process.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { readFailures, type Reading } from "../toolchains/failures/read.ts";
import { failedSummary, testsRan } from "../toolchains/failures/tests_ran.ts";
import { stopsEarly } from "../toolchains/failures/wrappers.ts";

const HEARTBEAT_MS = 15_000;
const EXCERPT_BYTES = 200_000;
const MAX_READ_BYTES = 8 * 1024 * 1024;
const KEPT_LOGS = 200;

export type GateCommand = Pick<Gate, "name" | "command" | "timeout" | "report">;

interface RunFolder {
  folder: string;
  logFolder: string;
  env?: NodeJS.ProcessEnv;
}

export interface GateRun {
  log: string;
  seconds: number;
  /** How many tests its runner counted. */
  ran?: number;
  /** Absent when it passed. */
  red?: { why: string; output: string; reading: Reading; exitedZero?: boolean };
  /** It deleted dev-loop's own files, as `git clean -fdx` does. They have been put back. */
  deletedOwnFiles?: boolean;
}

export async function runInFolder(where: RunFolder, gate: GateCommand): Promise<GateRun> {
  const log = newLog(where.logFolder, gate.name);
  // Few gates have a report, and its XML library takes a while to load.
  const readReport = gate.report && (await (await import("./reports.ts")).watchReport(where.folder, gate.report));
  const result = await runLogged(where, gate, log);
  const { cut, seconds } = result;
  const exitedZero = result.code === 0 && !cut;
  const printed = cut ? "" : tailOf(log);
  const run = { log, seconds, ran: testsRan(printed) };
  const summary = exitedZero && failedSummary(gate.command, printed);
  if (exitedZero && !summary) return run;

  const code = summary ? 1 : result.code;
  const why = summary ? `exit 0, but it says "${clip(oneLine(summary), 100)}"` : whyRed(result, gate);
  const unreadableReason = cut ? `it ${why}` : whyUnreadable(gate, code, log);
  const output = unreadableReason || readReport ? tailOf(log, EXCERPT_BYTES) : printed;
  const red = { why, output, exitedZero };
  if (unreadableReason) return { ...run, red: { ...red, reading: { failures: [], unreadableReason } } };
  const reading = readReport ? await readReport() : readFailures(output, where.folder, code);
  return { ...run, red: { ...red, reading } };
}

async function runLogged(where: RunFolder, gate: GateCommand, log: string): Promise<JobResult> {
  const started = Date.now();
  progress(`Running ${gate.name}: ${clip(oneLine(gate.command), 200)}`);
  const heartbeat = setInterval(() => {
    const seconds = Math.round((Date.now() - started) / 1000);
    const lastLine = tailOf(log, 2000).trim().split("\n").at(-1) ?? "";
    progress(`  ${gate.name}: ${seconds} s so far. ${clip(oneLine(lastLine), 100)}`);
  }, HEARTBEAT_MS);

  // A gate may delete its own log. While we hold the file open, its text can still be read.
  mkdirSync(dirname(log), { recursive: true });
  const heldOpen = openSync(log, "w+");
  try {
    return await runJob({
      argv: gateArgv(gate.command),
      cwd: where.folder,
      env: { ...where.env, ...ownCargoTarget(where), CI: "1", NO_COLOR: "1", FORCE_COLOR: undefined },
      log,
      timeoutMs: gate.timeout * 1000,
    });
  } finally {
    clearInterval(heartbeat);
    mkdirSync(dirname(log), { recursive: true });
    if (!existsSync(log)) writeFileSync(log, readFileSync(heldOpen));
    closeSync(heldOpen);
  }
}

/** Cargo goes by file times, so in a folder that checkouts share, it takes another checkout's build for current. */
function ownCargoTarget({ folder, env }: RunFolder): NodeJS.ProcessEnv {
  if (!isAbsolute(process.env.CARGO_TARGET_DIR ?? "")) return {};
  const { gitDir, commonDir } = requireCheckout(folder);
  // The user's main checkout keeps the folder that they gave it.
  if (gitDir === commonDir && !env) return {};
  return { CARGO_TARGET_DIR: join(gitDir, "dev-loop-cargo-target") };
}

function whyRed({ code, cut }: JobResult, { timeout }: GateCommand): string {
  if (cut === "timeout") return `timed out after ${timeout} s`;
  return cut ? `printed over the limit of ${MAX_OUTPUT_BYTES / 1024 / 1024} MB` : `exit ${code}`;
}

function whyUnreadable({ command, report }: GateCommand, code: number, log: string): string | undefined {
  if (stopsEarly(command)) return "it stops at its first failure";
  if (!report) return statSync(log).size > MAX_READ_BYTES ? "its output is too long to read" : undefined;
  if (code >= 126) return `it was killed or could not start (exit ${code})`;
  const failedCommands = tailOf(log).split(FAILURE_NOTE).length - 1;
  return failedCommands > 1 ? "several of its commands failed, which its report cannot tell apart" : undefined;
}

/** The end of a log, whose size `runJob` has limited. */
export function tailOf(log: string, maxBytes = MAX_READ_BYTES): string {
  return existsSync(log) ? readFileSync(log).subarray(-maxBytes).toString() : "";
}

/** The path for a new log in `folder`, whose oldest logs make room. */
function newLog(folder: string, name: string): string {
  for (const old of namesIn(folder).sort().slice(0, -KEPT_LOGS)) rmSync(join(folder, old), { force: true });
  return join(folder, `${Date.now()}-${name.replaceAll(":", "-")}.log`);
}
