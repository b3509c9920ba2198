// Takes over from the shell guards. Has Claude Code ask the user about a person's decision, and says what would happen.
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, Payload } from "../schema/hooks.ts";
import { type Call, known, UNKNOWN } from "../scripts/lib/shell/args.ts";
import { type Decision, decisionOf } from "../scripts/lib/shell/decisions.ts";
import { run } from "../scripts/lib/system/git.ts";
import { messageOf } from "../scripts/lib/system/rules/cli_error.ts";
import { clip, oneLine, visible } from "../scripts/lib/system/rules/text.ts";
import { PLUGIN_ROOT } from "../scripts/lib/system/runtime.cjs";
import { decide } from "./lib/answers.ts";
import { shellLineOf } from "./lib/shell_line.ts";

/** If a hook times out, Claude Code runs the command unasked. So the question must come, with or without its facts. */
const MAX_WAIT_MS = 20_000;
const MAX_LINES = 60;
const MAX_LINE_LENGTH = 500;

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const { calls } = shellLineOf(payload);
  const decisions = calls.flatMap((call) => decisionOf(call) ?? []);
  if (decisions.length === 0) {
    return decide("ask", "This line cannot be read, and may hold a person's decision, so it needs your approval.");
  }

  const parts = decisions.map(async (decision) => {
    const before = calls.slice(0, calls.indexOf(decision.call));
    const facts = await Promise.race([factsOf(payload, decision, before), tooLate()]);
    return [`dev-loop ${decision.name} is a person's decision, so it needs your approval.`, ...shown(facts)];
  });
  const lines = (await Promise.all(parts)).flat();
  return decide("ask", lines.join("\n"));
}

async function factsOf(payload: Payload, decision: Decision, before: Call[]): Promise<string[]> {
  try {
    const facts = await dryRun(payload, decision, before);
    const comesFirst = before.every(({ argv }) => argv[0] === "cd");
    return comesFirst ? facts : [...facts, "Other commands run before it on this line, and may change this."];
  } catch (error) {
    return [`What it would do is not known: ${oneLine(messageOf(error))}`];
  }
}

/** The verb itself says what it would do: see `ifDryRun`. */
async function dryRun(payload: Payload, { name, args, call }: Decision, before: Call[]): Promise<string[]> {
  const { cwd, input } = call;
  if (cwd === undefined || name.includes("variable") || args.some((word) => word.includes(UNKNOWN))) {
    throw new Error("its folder or an argument is known only once the line runs");
  }
  // What is on disk now does not count for a file that the same line writes first.
  const values = args.map((word) => word.replace(/^--[\w-]+=/, ""));
  const written = before.flatMap(({ writes }) => writes);
  if (values.some((value) => (value === "-" ? !known(input) : written.includes(resolve(cwd, value))))) {
    throw new Error("its input is made by this same line. Have the agent save the file first");
  }
  const [verb = ""] = name.split(" ");
  const env = { DEV_LOOP_DRY_RUN: "1", CLAUDE_CODE_SESSION_ID: payload.session_id ?? undefined };
  const launcher = [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop")];
  const { stdout } = await run(cwd, { input, env })`${launcher} ${verb} --json ${args}`;
  const { changes, error } = JSON.parse(stdout);
  if (!changes) throw new Error(error);
  return changes;
}

function tooLate(): Promise<string[]> {
  return sleep(MAX_WAIT_MS, ["What it would do is not known: finding out took too long."], { ref: false });
}

/** Much of it is the agent's own text, which must not hide or fake a line of the question. */
function shown(facts: string[]): string[] {
  const lines = facts.slice(0, MAX_LINES).map((fact) => `  ${clip(visible(fact), MAX_LINE_LENGTH)}`);
  return facts.length > MAX_LINES ? [...lines, `  …and ${facts.length - MAX_LINES} more lines`] : lines;
}
