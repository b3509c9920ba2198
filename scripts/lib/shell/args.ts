// One call of a program, and its arguments: flags and operands as getopt splits them, and paths, where parts may be unknown.
import { basename, isAbsolute, resolve } from "node:path";

export interface Call {
  /** Without wrappers such as `env`, and empty for a bare redirection. Text that we cannot know is `UNKNOWN`. */
  argv: string[];
  cwd: string | undefined;
  /** Only the variables that the line itself exports. */
  env: Record<string, string>;
  /** Absolute paths that the call writes, moves or removes. */
  writes: string[];
  /** The call's own text, with its heredoc. */
  source: string;
  /** Standard input, where the line itself supplies it. */
  input?: string | undefined;
}

/** Stands for text that only running the line would reveal. No real argument can hold this character. */
export const UNKNOWN = "\0";

export function known(text: string | undefined): string | undefined {
  return text?.includes(UNKNOWN) ? undefined : text;
}

export function pathFrom(dir: string | undefined, path: string): string | undefined {
  if (path.includes(UNKNOWN)) return undefined;
  return isAbsolute(path) ? resolve(path) : dir && resolve(dir, path);
}

/** Where file names ignore case, as on macOS, `Git` starts git. So does `git.exe` under WSL. */
export function programName(word = ""): string {
  return basename(word)
    .toLowerCase()
    .replace(/\.exe$/, "");
}

export interface Args {
  flags: { name: string; value: string }[];
  operands: string[];
}

/** For a program that runs another: the first operand ends its own flags. */
export function splitLeadingFlags(args: string[], valued = ""): Args {
  return split(args, valued, { endsAtOperand: true });
}

/** `valued` names the flags that take a value, such as "-m --message"; in "-S?" the value is optional and attached. */
export function splitArgs(args: string[], valued = ""): Args {
  return split(args, valued, { endsAtOperand: false });
}

function split(args: string[], valued: string, { endsAtOperand }: { endsAtOperand: boolean }): Args {
  const takes = valued.split(/\s+/);
  const flags: Args["flags"] = [];
  const operands: string[] = [];
  let at = 0;
  while (at < args.length) {
    const word = args[at++]!;
    if (word === "--") break;
    if (word.startsWith("--")) {
      const [name = word, ...attached] = word.split("=");
      flags.push({
        name,
        value: attached.length === 0 && takes.includes(name) ? (args[at++] ?? "") : attached.join("="),
      });
    } else if (word.startsWith("-") && word !== "-") {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        const last = takes.includes(name) || takes.includes(`${name}?`);
        const attached = last ? word.slice(letter + 1) : "";
        flags.push({ name, value: attached || (takes.includes(name) ? (args[at++] ?? "") : "") });
        if (last) break;
      }
    } else {
      operands.push(word);
      if (endsAtOperand) break;
    }
  }
  return { flags, operands: operands.concat(args.slice(at)) };
}

/** The values given to any of `names`, such as "-m --message", in order. */
export function valuesOf({ flags }: Args, names = ""): string[] {
  const wanted = names.split(/\s+/);
  return flags.filter(({ name }) => wanted.includes(name)).map(({ value }) => value);
}

export function hasFlag(args: Args, names = ""): boolean {
  return valuesOf(args, names).length > 0;
}

/** One shell word, always in quotes, so that it reads as neither an assignment nor a keyword. */
export function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
