// Finds the calls to our own verbs that only a person may decide, through any entry point.
import { basename } from "node:path";
import { beforeDashes, listedDecision } from "../system/rules/decision_list.cjs";
import { type Call, known, pathFrom, programName, splitLeadingFlags } from "./args.ts";

export interface Decision {
  /** As in the list, or what keeps us from telling. */
  name: string;
  /** What follows the verb. */
  args: string[];
  call: Call;
}

const RUNTIMES = /^(?:node|tsx|zx|bun)(?:@.*)?$/;
const RUNTIME_VALUED = "--import -r --require --loader --tsconfig --env-file -C --conditions -e --eval -p --print";

/** The name of each decision, once. */
export function decisionsIn(calls: Call[]): string[] {
  return [...new Set(calls.flatMap((call) => decisionOf(call)?.name ?? []))];
}

export function decisionOf(call: Call): Decision | undefined {
  const [verb, ...args] = ownArguments(call);
  if (!verb || asksForHelp(args)) return undefined;
  const name = nameOf(verb, args);
  return name === undefined ? undefined : { name, args, call };
}

/** The verb and its arguments, or nothing where the call is not ours. */
function ownArguments({ argv, cwd }: Call): string[] {
  // Twice, for `node node_modules/.bin/tsx script`.
  const [program = "", ...args] = withoutRuntime(withoutRuntime(argv));
  if (/^dev-loop(?:@.*)?$/.test(programName(program))) return args;
  const script = /(?:^|\/)scripts\/(\w+)\.ts$/.exec(pathFrom(cwd, program) ?? program)?.[1];
  // A project may well have a script of its own by this name.
  if (script === "install" && !program.includes("dev-loop")) return [];
  return script ? [script.replaceAll("_", "-"), ...args] : [];
}

function withoutRuntime(argv: string[]): string[] {
  return RUNTIMES.test(basename(argv[0] ?? "")) ? splitLeadingFlags(argv.slice(1), RUNTIME_VALUED).operands : argv;
}

function nameOf(verb: string, args: string[]): string | undefined {
  if (!known(verb)) return "(a verb held in a variable)";
  if (verb === "waive" && onlyWithdraws(args)) return undefined;
  const listed = listedDecision(verb, args);
  if (listed) return listed;
  const choiceIsUnknown = verb === "finish" && args[0] !== "keep" && !allKnown(args);
  return choiceIsUnknown ? "finish (a choice held in a variable)" : undefined;
}

/** No waiver is recorded without a reason, so a line that could hold one is asked about even with `--undo`. */
function onlyWithdraws(args: string[]): boolean {
  return hasSwitch(args, "--undo") && allKnown(args) && !args.some((word) => word.startsWith("--reason"));
}

function asksForHelp(args: string[]): boolean {
  return hasSwitch(args, "--help") || hasSwitch(args, "-h");
}

/** It cannot be another flag's value: the verbs refuse `--reason --help`. */
function hasSwitch(args: string[], flag: string): boolean {
  return beforeDashes(args).includes(flag);
}

function allKnown(args: string[]): boolean {
  return args.every((word) => known(word) !== undefined);
}
