// What well-known programs do, as far as their arguments tell: the files they change and the text they print.
import { basename } from "node:path";
import { type Args, hasFlag, splitArgs, UNKNOWN, valuesOf } from "./args.ts";
import type { Call } from "./read.ts";

const TARGET = "-t --target-directory";
const SED_SCRIPT = "-e -f --expression --file";

/** For each program: the flags that take a value, and the paths that it changes. */
const WRITERS = new Map<string, [string, (args: Args) => string[]]>(
  Object.entries({
    cp: [`${TARGET} -S`, destinations],
    dd: ["", (args) => args.operands.filter((word) => word.startsWith("of=")).map((word) => word.slice(3))],
    install: [`${TARGET} -S -m -o -g --mode --owner --group`, destinations],
    ln: [`${TARGET} -S`, destinations],
    mv: [`${TARGET} -S`, (args) => sources(args).concat(destinations(args))],
    perl: ["-e -E -I -M -i?", (args) => editedInPlace(args, "-e -E")],
    rm: ["", operands],
    sed: [`${SED_SCRIPT} -i?`, (args) => editedInPlace(args, SED_SCRIPT)],
    sponge: ["", operands],
    tee: ["", operands],
    truncate: ["-s --size -r --reference", operands],
    unlink: ["", operands],
  }),
);

/** The paths that a command writes, moves or removes, as it names them. */
export function pathsWritten([program = "", ...args]: string[]): string[] {
  const [valued, paths] = WRITERS.get(basename(program)) ?? [];
  return paths?.(splitArgs(args, valued)).filter(Boolean) ?? [];
}

function operands(args: Args): string[] {
  return args.operands;
}

/** The first operand is the script, unless one of `scriptFlags` gives it. */
function editedInPlace(args: Args, scriptFlags: string): string[] {
  if (!hasFlag(args, "-i --in-place")) return [];
  const words = args.operands.filter(Boolean); // BSD sed takes `-i ''`.
  return hasFlag(args, scriptFlags) ? words : words.slice(1);
}

function sources(args: Args): string[] {
  return hasFlag(args, TARGET) ? args.operands : args.operands.slice(0, -1);
}

/** A destination that may be a file or a folder counts both ways. */
function destinations(args: Args): string[] {
  const from = sources(args);
  const to = valuesOf(args, TARGET)[0] ?? args.operands.at(-1);
  if (!to || from.length === 0) return [];
  const inside = from.map((path) => `${to}/${basename(path)}`);
  const isFolder = hasFlag(args, TARGET) || from.length > 1 || /(?:^|\/)\.{0,2}$/.test(to);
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
