// Finds the calls to our own verbs that only a person may decide, through any entry point.
import { basename } from "node:path";
import { known, pathFrom, splitArgs, UNKNOWN } from "./args.ts";
import type { Call } from "./read.ts";

const ALWAYS = ["waive", "defer", "amend"];
const FINISHES = ["merge", "pr", "discard"];
const BY_FLAG = new Map(
  Object.entries({
    recover: "--adopt",
    resume: "--trust",
    review: "--findings",
    "review-plan": "--continue",
    init: "--replace",
  }),
);
/** Flags known to take no value. After any other, `--help` may be a value. */
const SWITCHES = "--json --yes --plan-wide --adopt --trust --continue --replace --current-tree --no-review".split(" ");

const RUNTIMES = /^(?:node|tsx|zx|bun)(?:@.*)?$/;
const RUNTIME_VALUED = "--import -r --require --loader --tsconfig --env-file -C --conditions -e --eval -p --print";

/** Each decision once, such as "waive", "finish merge" or "recover --adopt". */
export function decisionsIn(calls: Call[]): string[] {
  return [...new Set(calls.flatMap((call) => decisionOf(ownArguments(call)) ?? []))];
}

/** The verb and its arguments, or nothing where the call is not ours. */
function ownArguments({ argv, cwd }: Call): string[] {
  // Twice, for `node node_modules/.bin/tsx script`.
  const [program = "", ...args] = withoutRuntime(withoutRuntime(argv));
  if (/^dev-loop(?:@.*)?$/.test(basename(program))) return args;
  const script = /(?:^|\/)scripts\/(\w+)\.ts$/.exec(pathFrom(cwd, program) ?? program)?.[1];
  return script ? [script.replaceAll("_", "-"), ...args] : [];
}

function withoutRuntime(argv: string[]): string[] {
  return RUNTIMES.test(basename(argv[0] ?? "")) ? splitArgs(argv.slice(1), RUNTIME_VALUED, true).operands : argv;
}

function decisionOf([verb, ...args]: string[]): string | undefined {
  if (!verb) return undefined;
  const flags = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (flags.some((word, at) => ["--help", "-h"].includes(word) && !mayTakeValue(flags[at - 1]))) return undefined;
  if (!known(verb)) return "(a verb held in a variable)";
  if (ALWAYS.includes(verb)) return verb;
  if (verb === "finish") {
    const choice = args.find((word) => FINISHES.includes(word));
    if (choice) return `finish ${choice}`;
    return args[0] !== "keep" && args.some((word) => word.includes(UNKNOWN))
      ? "finish (a choice held in a variable)"
      : undefined;
  }
  const flag = BY_FLAG.get(verb);
  return flag && flags.some((word) => word.split("=")[0] === flag) ? `${verb} ${flag}` : undefined;
}

function mayTakeValue(word = ""): boolean {
  return word.startsWith("-") && !word.includes("=") && !SWITCHES.includes(word);
}
