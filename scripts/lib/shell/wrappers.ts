// Programs that run another command. Only common ones belong here: reconciliation catches what the rest commit.
import { basename } from "node:path";
import { hasFlag, pathFrom, programName, splitLeadingFlags, UNKNOWN, valuesOf } from "./args.ts";
import { asPosixLine } from "./powershell.ts";
import type { Call } from "./read.ts";

/** Each text is a list of flags. */
interface Wrapper {
  /** These take a value. */
  valued?: string;
  /** The value is the folder to run in. */
  chdir?: string;
  /** The value is a shell line to run. */
  line?: string;
  /** With these, nothing runs. */
  idle?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** It adds arguments that it reads from standard input. */
  appends?: boolean;
  /** One of these subcommands makes it a wrapper. */
  verbs?: string[];
}

const NPX: Wrapper = { valued: "-p --package --prefix -w --workspace", line: "-c --call" };
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    command: { idle: "-v -V" },
    "cross-env": {},
    env: { valued: "-u --unset", chdir: "-C --chdir" },
    exec: { valued: "-a" },
    nice: { valued: "-n --adjustment" },
    nohup: {},
    setsid: {},
    stdbuf: { valued: "-i -o -e" },
    sudo: { valued: "-u --user -g --group -p --prompt", chdir: "-D --chdir", idle: "-l --list" },
    time: { valued: "-f --format -o --output" },
    timeout: { valued: "-s --signal -k --kill-after", skip: 1 },
    xargs: { valued: "-a -d -E -I -L -n -P -s -i? --max-args --max-procs --delimiter", appends: true },
    npx: NPX,
    bunx: NPX,
    npm: { ...NPX, verbs: ["exec", "x"] },
    pnpm: { valued: "--package -F --filter", chdir: "-C --dir", verbs: ["exec", "dlx"] },
    yarn: { valued: "-p --package", chdir: "--cwd", verbs: ["exec", "dlx"] },
  }),
);

/** The call that a wrapper makes, or undefined where `call` is no wrapper or runs nothing. */
export function unwrapped(call: Call): Call | undefined {
  const wrapper = WRAPPERS.get(basename(call.argv[0] ?? ""));
  if (!wrapper) return undefined;
  const valued = [wrapper.valued, wrapper.chdir, wrapper.line].join(" ");
  let args = splitLeadingFlags(call.argv.slice(1), valued);
  if (wrapper.verbs) {
    if (!wrapper.verbs.includes(args.operands[0] ?? "")) return undefined;
    const { flags, operands } = splitLeadingFlags(args.operands.slice(1), valued);
    const dashes = operands.indexOf("--"); // In `npm exec tool -- --flag`, the tool never sees the dashes.
    args = { flags: args.flags.concat(flags), operands: operands.filter((_, at) => at !== dashes) };
  }
  if (hasFlag(args, wrapper.idle)) return undefined;

  const env = { ...call.env };
  const words = args.operands.slice(wrapper.skip);
  const programAt = words.findIndex((word) => !/^\w+=/.test(word));
  const first = programAt < 0 ? words.length : programAt;
  for (const assignment of words.slice(0, first)) {
    const [name = "", ...value] = assignment.split("=");
    env[name] = value.join("=");
  }
  const [line] = valuesOf(args, wrapper.line);
  const argv = line ? ["sh", "-c", line] : words.slice(first);
  if (argv.length === 0) return undefined;
  if (wrapper.appends) argv.push(UNKNOWN);
  const wrappers = [...call.wrappers, basename(call.argv[0]!)];
  return { ...call, argv, wrappers, env, cwd: valuesOf(args, wrapper.chdir).reduce(pathFrom, call.cwd) };
}

/** The script that a shell is given by `-c` or on standard input, and its `$0`, `$1` and so on. */
export function inlineScriptOf({
  argv: [program = "", ...rest],
  input,
}: Call): { text: string; args: string[] } | undefined {
  const shell = programName(program);
  if (shell === "pwsh" || shell === "powershell") {
    return { text: asPosixLine(powerShellCommand(shell, rest)), args: [] };
  }
  if (!/^(?:ba|da|k|z)?sh$/.test(shell)) return undefined;
  const args = splitLeadingFlags(rest, "-o -O --rcfile");
  const [first, ...others] = args.operands;
  if (hasFlag(args, "-n")) return undefined;
  if (hasFlag(args, "-c")) return { text: first ?? "", args: others };
  const readsInput = first === undefined || first === "-" || hasFlag(args, "-s");
  return readsInput && input ? { text: input, args: [program, ...args.operands] } : undefined;
}

/** All that follows `-Command`. Without that flag `pwsh` takes a file, and Windows PowerShell still a command. */
function powerShellCommand(shell: string, args: string[]): string {
  const flagAt = args.findIndex((arg) => /^--?c(?:om\w*)?$/i.test(arg));
  if (flagAt >= 0) return args.slice(flagAt + 1).join(" ");
  return shell === "powershell" ? (args.at(-1) ?? "") : "";
}
