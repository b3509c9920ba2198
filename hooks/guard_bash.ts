// PreToolUse on Bash and PowerShell. Denies shell writes to the ledger, and leaves what is slow to other hooks:
// a commit on a plan's branch to `guard_commit`, and a person's decision to `ask_person`.
import { basename, dirname, join, resolve } from "node:path";
import { type Answer, Payload } from "../schema/hooks.ts";
import { LEDGER } from "../scripts/lib/ledger/rules/own_files.ts";
import type { Call } from "../scripts/lib/shell/args.ts";
import { decisionsIn } from "../scripts/lib/shell/decisions.ts";
import { mentionsDecision } from "../scripts/lib/system/rules/decision_list.cjs";
import { decide } from "./lib/answers.ts";
import { mentionsCommit } from "./lib/rough_reading.cjs";
import { landingPath, planAt, plansNear, protection, sessionPlan } from "./lib/session_plans.ts";
import { planCommits, shellLineOf } from "./lib/shell_line.ts";

const INTERPRETER = /^(?:node|python[\d.]*|ruby|perl|deno|bun)$/;
const WRITING_CODE = /write|dump\(|unlink|rename|['"]w[b+]?['"]/i;
const QUOTED_LEDGER = /["'`]([^"'`\n]{0,500}?)\.claude\/dev-state\.json/;

export function answer(input: unknown): Answer {
  const payload = Payload.parse(input);
  const { line, calls, unreadable } = shellLineOf(payload);
  for (const path of calls.flatMap(writtenBy)) {
    const reason = protection(landingPath(path));
    if (reason) return decide("deny", reason);
  }
  if (unreadable && mentionsCommit(line) && mayRunInPlan(payload, line, calls)) {
    const why = "it mentions a commit, and is too long or too tangled to follow, or has a syntax error";
    return decide("deny", `Cannot let this line run in a dev-loop plan: ${why}. Split it into simple commands.`);
  }
  if (planCommits(calls).length > 0) return { handOver: "guard_commit" };
  const decides = decisionsIn(calls).length > 0 || (unreadable && mentionsDecision(line));
  return decides ? { handOver: "ask_person" } : undefined;
}

function mayRunInPlan(payload: Payload, line: string, calls: Call[]): boolean {
  const folders = new Set(calls.flatMap(({ cwd }) => cwd ?? []));
  if (sessionPlan(payload) || [...folders].some(planAt)) return true;
  return plansNear(payload.cwd).some(({ root }) => line.includes(join(basename(dirname(root)), basename(root))));
}

/** With the ledger itself where a glob, the removal of its folder, or an inline script would reach it. */
function writtenBy(call: Call): string[] {
  const program = basename(call.argv[0] ?? "");
  const named = call.writes.map((path) => {
    if (basename(path) === dirname(LEDGER) && program === "rm") return join(path, basename(LEDGER));
    return /^dev-state.*[*?]/.test(basename(path)) ? join(dirname(path), basename(LEDGER)) : path;
  });
  return INTERPRETER.test(program) ? [...named, ...ledgerInScript(call)] : named;
}

function ledgerInScript({ source, cwd }: Call): string[] {
  const folder = WRITING_CODE.test(source) ? QUOTED_LEDGER.exec(source)?.[1] : undefined;
  return folder === undefined || cwd === undefined ? [] : [resolve(cwd, folder, LEDGER)];
}
