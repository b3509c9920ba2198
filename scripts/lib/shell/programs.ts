// What well-known programs do, as far as their arguments tell: the commands that they run, the files that they change
// and the text that they print. Only common ones belong here: reconciliation catches what the rest commit.
import { basename } from "node:path";
import { type Call, hasFlag, pathFrom, programName, splitArgs, splitLeadingFlags, UNKNOWN, valuesOf } from "./args.ts";
import { asPosixLine } from "./powershell.ts";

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
  return { ...call, argv, env, cwd: valuesOf(args, wrapper.chdir).reduce(pathFrom, call.cwd) };
}

/** The script that a shell is given by `-c` or on standard input, and its `$0`, `$1` and so on. */
export function inlineScriptOf({ argv, input }: Call): { text: string; args: string[] } | undefined {
  const [program = "", ...rest] = argv;
  const shell = programName(program);
  const commandAt = rest.findIndex((word) => /^-c(?:ommand)?$/i.test(word));
  if (shell === "pwsh" && commandAt >= 0) return { text: asPosixLine(rest.slice(commandAt + 1).join(" ")), args: [] };
  if (!/^(?:ba|da|k|z)?sh$/.test(shell)) return undefined;
  const args = splitLeadingFlags(rest, "-o -O --rcfile");
  const [first, ...others] = args.operands;
  if (hasFlag(args, "-n")) return undefined;
  if (hasFlag(args, "-c")) return { text: first ?? "", args: others };
  const readsInput = first === undefined || first === "-" || hasFlag(args, "-s");
  return readsInput && input ? { text: input, args: [program, ...args.operands] } : undefined;
}

/** The paths that a command writes, moves or removes, as it names them. */
export function pathsWritten([program = "", ...words]: string[]): string[] {
  const name = basename(program);
  if (!["rm", "tee", "sponge", "sed", "perl", "cp", "mv"].includes(name)) return [];
  const args = splitArgs(words, "-M"); // The `i` of `perl -Mstrict` is no flag.
  const paths = args.operands.filter(Boolean); // BSD sed takes `-i ''`.
  // The first operand of these is the script.
  if (name === "sed" || name === "perl") return hasFlag(args, "-i --in-place") ? paths.slice(1) : [];
  if (name === "cp") return destinations(paths);
  return name === "mv" ? [...paths.slice(0, -1), ...destinations(paths)] : paths;
}

/** A destination that may be a file or a folder counts both ways. */
function destinations(paths: string[]): string[] {
  const to = paths.at(-1) ?? "";
  const inside = paths.slice(0, -1).map((path) => `${to}/${basename(path)}`);
  const isFolder = inside.length !== 1 || /(?:^|\/)\.{0,2}$/.test(to);
  return isFolder ? inside : [to, ...inside];
}

/** What a call prints, for the few that are used to build a path, a message or a script. */
export function outputOf({ argv, cwd, input }: Call): string {
  const [program = "", ...args] = argv;
  const line = argv.join(" ");
  if (["", "cd"].includes(program)) return "";
  if (["pwd", "pwd -P", "git rev-parse --show-toplevel"].includes(line)) return `${cwd ?? UNKNOWN}\n`;
  if (["cat", "cat -"].includes(line)) return input ?? UNKNOWN;
  if (/^(?:which|command -v) \S+$/.test(line)) return `${UNKNOWN}/${args.at(-1)}\n`;
  if (program === "echo" && !args[0]?.startsWith("-")) return `${args.join(" ")}\n`;
  if (program !== "printf") return UNKNOWN;
  const [format = "", ...values] = args;
  if (format === "%s\\n") return `${values.join("\n")}\n`;
  const text = format.replace(/[%\\].?/g, (mark) => {
    if (mark === "%s") return values.shift() ?? "";
    return mark === "\\n" ? "\n" : UNKNOWN;
  });
  return values.length > 0 ? text + UNKNOWN : text;
}
