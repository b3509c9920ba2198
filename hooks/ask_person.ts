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
async function dryRun(
  { session_id: session }: Payload,
  { name, args, call }: Decision,
  before: Call[],
): Promise<string[]> {
  if (call.cwd === undefined) throw new Error("its folder is held in a variable");
  if (name.includes("variable") || args.some((word) => word.includes(UNKNOWN))) {
    throw new Error("an argument is held in a variable");
  }
  const [verb = ""] = name.split(" ");
  const { words, input } = withInput(args, call, before);
  const env = { DEV_LOOP_DRY_RUN: "1", CLAUDE_CODE_SESSION_ID: session ?? undefined };
  const launcher = [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop")];
  const { stdout } = await run(call.cwd, { input, env })`${launcher} ${verb} --json ${words}`;
  const { changes, error } = JSON.parse(stdout);
  if (!changes) throw new Error(error);
  return changes;
}

/** What is on disk now does not count for a file that the same line writes first. Where that is a heredoc, it is piped in. */
function withInput(args: string[], { cwd = "", input }: Call, before: Call[]): { words: string[]; input?: string } {
  for (const [index, word] of args.entries()) {
    const flag = /^(?:--[\w-]+=)?/.exec(word)?.[0] ?? "";
    const file = word.slice(flag.length);
    const writer = before.findLast(({ writes }) => writes.includes(resolve(cwd, file)));
    const isValue = flag !== "" || args[index - 1]?.startsWith("--");
    if (!isValue || (file !== "-" && !writer)) continue;
    const isHeredoc = writer?.argv.join(" ") === "cat" && !writer.source.split("\n")[0]?.includes(">>");
    const written = isHeredoc ? writer.input : undefined;
    const text = known(file === "-" ? input : written);
    if (text === undefined) throw new Error("its input is made by this same line. Have the agent save the file first");
    return { words: args.with(index, `${flag}-`), input: text };
  }
  return { words: args };
}

function tooLate(): Promise<string[]> {
  return sleep(MAX_WAIT_MS, ["What it would do is not known: finding out took too long."], { ref: false });
}

/** Much of it is the agent's own text, which must not hide or fake a line of the question. */
function shown(facts: string[]): string[] {
  const lines = facts.slice(0, MAX_LINES).map((fact) => `  ${clip(visible(fact), MAX_LINE_LENGTH)}`);
  return facts.length > MAX_LINES ? [...lines, `  …and ${facts.length - MAX_LINES} more lines`] : lines;
}
