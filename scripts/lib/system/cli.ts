// What every verb shares: flags, `--help`, `--json`, the closing `Next:` line, and errors rendered with exit codes.
import { fstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, type ParseArgsConfig } from "node:util";
import { checkoutOf } from "./checkout.cjs";
import { isDryRun, isSandboxed, SANDBOX_ADVICE, unattendedStepId } from "./environment.ts";
import { CliError, codeOf, EXIT, type ExitCode, messageOf, withWayForward } from "./rules/cli_error.ts";
import { beforeDashes, listedDecision } from "./rules/decision_list.cjs";
import { neutralize, oneLine } from "./rules/text.ts";

type Options = NonNullable<ParseArgsConfig["options"]>;
type Flags<T extends Options> = ReturnType<typeof parseArgs<{ options: T; allowPositionals: true }>>["values"];

/** They need not write to the repository, so they may well work in Claude Code's sandbox. */
const READING_VERBS = ["help", "doctor", "status", "report", "verify", "detect", "import"];

/** Every other verb takes `--slug`, the name of a plan. */
const PLANLESS_VERBS = ["help", "install", "detect", "import"];

/** Lines go to the terminal only in a verb's text mode. Otherwise (`--json`, hooks) they are collected. */
let printing = false;
let verb = "help";
let slug: string | undefined;
const said: string[] = [];
let quietUntilSeconds = 30;
let rewriteNext = (line: string): string => line;

/**
 * Reads the command line of the script at `url`, whose opening comment is its `--help`.
 * From here on, a thrown `CliError` ends the verb with its message, exit code and `Next:` line.
 */
export function cli<T extends Options>(url: string, options: T, maxArgs = 0): { flags: Flags<T>; args: string[] } {
  const argv = process.argv.slice(2);
  verb = basename(fileURLToPath(url), ".ts").replaceAll("_", "-");
  printing = !beforeDashes(argv).includes("--json");
  process.on("uncaughtException", report);
  process.stdout.on("error", () => {}); // A reader such as `head` may leave early; the verb still finishes its work.
  process.stderr.on("error", () => {});
  process.on("exit", () => endOutput(MAX_CHARS.failed)); // For a verb that is interrupted.

  const all: Options = { ...options, json: { type: "boolean" }, help: { type: "boolean", short: "h" } };
  if (!PLANLESS_VERBS.includes(verb)) all.slug = { type: "string" };
  const { values, positionals } = parseArgs({ args: argv, options: all, allowPositionals: true });
  slug = values.slug as string | undefined;
  if (values.help) {
    const help = usageOf(url);
    console.log(printing ? help : JSON.stringify({ ok: true, help, next: null }));
    process.exit(EXIT.ok);
  }
  if (positionals.length > maxArgs) {
    throw new CliError(EXIT.usage, `Cannot run ${verb}: unexpected argument "${positionals[maxArgs]}"`);
  }
  if (!READING_VERBS.includes(verb) && isSandboxed()) throw new CliError(EXIT.person, `Cannot run ${verb} here.`);
  const decision = listedDecision(verb, argv);
  if (decision && !values.undo && !values["dry-run"]) requirePerson(`run ${decision}`);
  return { flags: values as Flags<T>, args: positionals };
}

/** The hooks ask a person, but they do not see a verb that is called from inside a script. */
export function requirePerson(what: string): void {
  if (unattendedStepId() === undefined) return;
  const why = `Cannot ${what}: that is a person's decision, and this session is unattended. Block the step instead`;
  throw new CliError(EXIT.person, why, "dev-loop block --help");
}

export function usageOf(url: string | URL): string {
  const comment = /^(?:\/\/.*\r?\n)+/m.exec(readFileSync(new URL(url), "utf8"))?.[0] ?? "";
  return comment.replace(/^\/\/ ?/gm, "").trim();
}

/** A flag's value as a number above zero. */
export function positive(name: string, text: string, kind: "whole" | "decimal" = "whole"): number {
  const form = kind === "whole" ? /^\d{1,9}$/ : /^\d{0,9}\.?\d+$/;
  if (form.test(text) && Number(text) > 0) return Number(text);
  throw new CliError(EXIT.usage, `Cannot run ${verb}: ${name} must be a ${kind} number above 0, got "${text}"`);
}

/** A flag's or an argument's text, which may not be missing or blank. */
export function required(name: string, text: string | undefined): string {
  if (text?.trim()) return text;
  throw new CliError(EXIT.usage, `Cannot run ${verb}: ${name} is required`);
}

export function oneOf<T extends string>(name: string, text: string, choices: readonly T[]): T {
  const choice = choices.find((candidate) => candidate === text);
  if (choice) return choice;
  throw new CliError(EXIT.usage, `Cannot run ${verb}: ${name} must be one of ${choices.join(", ")}, got "${text}"`);
}

/** Part of the verb's result. Under `--json` it lands in `messages`. */
export function say(...lines: string[]): void {
  for (const line of lines.map(neutralize)) {
    if (printing) print(line);
    else said.push(line);
  }
}

export function takeSaid(): string[] {
  return said.splice(0);
}

/** What the user must hear while the verb is still at work, such as where their diff is being sent. On stderr. */
export function notice(line: string): void {
  console.error(neutralize(line));
}

/**
 * A sign of life during slow work. A terminal gets each one. An agent or a log would only read them afterwards,
 * so there the first comes after half a minute, and each further one once the verb has run four times as long.
 */
export function progress(line: string): void {
  if (!process.stderr.isTTY && process.uptime() < quietUntilSeconds) return;
  quietUntilSeconds = process.uptime() * 4;
  notice(line);
}

/** For a verb that works on another checkout than the shell's, whose `Next:` line may need a `cd`. */
export function rewriteNextWith(rewrite: (line: string) => string): void {
  rewriteNext = rewrite;
}

/** The last thing a verb does. `command` is null only when nothing is left to do. */
export function done(command: string | null, fields: object = {}, exit: ExitCode = EXIT.ok): void {
  const next = command === null ? null : rewriteNext(command);
  process.exitCode = exit;
  // In the sandbox `status` takes the covered dotfiles for changes, and a gate may fail for want of the network.
  const mayMislead = exit === EXIT.failed || (verb === "status" && exit === EXIT.ok);
  if (mayMislead && isSandboxed()) say(SANDBOX_ADVICE);
  endOutput(exit === EXIT.ok ? MAX_CHARS.succeeded : MAX_CHARS.failed);
  if (printing) console.log(`Next: ${next ?? "true # nothing is left to do"}`);
  else console.log(JSON.stringify({ ok: exit === EXIT.ok, ...fields, messages: takeSaid(), next }));
}

/**
 * Before Claude Code asks the user about a person's decision, the hook runs that very command as a dry run, so that the
 * question comes from the verb's own reading of its flags. The plan is then opened for looking only, and `update` changes
 * the ledger in memory. This ends such a run with the lines that say what it would do. It must come before any other change.
 */
export async function ifDryRun(describe: () => string[] | Promise<string[]>): Promise<void> {
  if (!isDryRun()) return;
  done(null, { changes: await describe() });
  await new Promise(() => process.stdout.write("", () => process.exit()));
}

function report(error: unknown): void {
  const failure = namingSandbox(withWayForward(asCliError(error), verb, process.argv.slice(2)));
  if (printing) print(neutralize(failure.message), "stderr");
  done(failure.next ?? `dev-loop ${verb} --help`, { error: failure.message, ...failure.fields }, failure.exit);
  process.stdout.write("", () => process.exit());
}

/** In the sandbox, it is the likely cause of anything but a mistyped command. */
function namingSandbox(failure: CliError): CliError {
  if (failure.exit === EXIT.usage || !isSandboxed()) return failure;
  return new CliError(EXIT.person, `${failure.message}\n${SANDBOX_ADVICE}`, "dev-loop doctor", failure.fields);
}

function asCliError(error: unknown): CliError {
  if (error instanceof CliError) return error;
  const code = codeOf(error) ?? "";
  const message = oneLine(messageOf(error));
  if (code.startsWith("ERR_PARSE_ARGS")) return new CliError(EXIT.usage, `Cannot run ${verb}: ${message}`);
  if (/^E[A-Z]+$/.test(code)) {
    // The system refused, as with ENOSPC or EACCES. Node's message names the cause and the file.
    const next = verb === "status" ? "dev-loop doctor" : "dev-loop status";
    return new CliError(EXIT.person, `Cannot run ${verb}: ${message}`, next);
  }
  const detail = error instanceof Error ? error.stack : message;
  return new CliError(EXIT.bug, `dev-loop failed, and this is our bug: ${detail}`, "dev-loop doctor");
}

export function slugFlag(): string | undefined {
  return slug;
}

/** What followed the verb on the command line, for advice that repeats it. */
export function verbArguments(): string[] {
  return process.argv.slice(2).filter((arg) => arg !== "--json");
}

export function verbName(): string {
  return verb;
}

// Below: printing. Claude Code cuts the middle out of a long output, or shows only its first lines, and `Next:`
// may be lost with the rest. So where Claude Code is the reader, a long output is saved whole and printed in part.

/** Claude Code keeps 10,000 characters of a command that fails, and 30,000 of one that succeeds. */
const MAX_CHARS = { failed: 9000, succeeded: 28_000 };
/** This much is printed at once. What follows waits until the verb ends and its length is known. */
const HEAD_CHARS = 5500;
const TAIL_CHARS = 2000;

/** All that the verb has said to Claude Code, and how much of that it has printed. */
let output = "";
let printedChars = 0;

export function print(text: string, stream: "stdout" | "stderr" = "stdout"): void {
  if (isReadByClaudeCode()) output += `${text}\n`;
  if (output.length > HEAD_CHARS) return;
  process[stream].write(`${text}\n`);
  printedChars = output.length;
}

/** Prints what waits, or its first and last part. */
function endOutput(maxChars: number): void {
  const file = output.length > maxChars ? saveOutput() : undefined;
  if (file) {
    const from = output.slice(0, HEAD_CHARS).split("\n").length;
    const note = `[Too long to show whole. Read the rest, from line ${from}, in ${file}]`;
    const lastLines = output.slice(-TAIL_CHARS).replace(/^.*\n/, "");
    output = `${output.slice(0, HEAD_CHARS)}…\n${note}\n${lastLines}`;
  }
  if (output.length > printedChars) process.stdout.write(output.slice(printedChars));
  output = "";
}

/** Not where the output goes to a terminal, to another program, or by `>` to a file of its own. */
function isReadByClaudeCode(): boolean {
  if (process.env.CLAUDECODE !== "1" || process.stdout.isTTY) return false;
  const stdout = fstatSync(1);
  return stdout.isFile() ? stdout.ino === fstatSync(2).ino : !stdout.isFIFO();
}

/** In the checkout, where the agent may read it without asking. Each verb keeps its last output. */
function saveOutput(): string | undefined {
  try {
    const root = checkoutOf(process.cwd())?.root;
    const folder = root ? join(root, ".dev-loop", "output") : join(tmpdir(), `dev-loop-output-${process.pid}`);
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries({ ".gitignore": "*\n", [`${verb}.txt`]: output })) {
      rmSync(join(folder, name), { force: true }); // It could be a link to another file.
      writeFileSync(join(folder, name), text);
    }
    return join(folder, `${verb}.txt`);
  } catch {
    return undefined; // A cut output is better than none.
  }
}
