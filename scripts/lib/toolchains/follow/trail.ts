// What following a command finds.
import type { SourceLine } from "../formats/lines.ts";

/** A piece of a file that decides what a command does. */
export interface Definition {
  file: string;
  noun: "script" | "target" | "variable" | "settings";
  /** Empty for a whole file. */
  name: string;
  /** Picks the piece out of any version of the file. */
  cut: (text: string) => SourceLine[];
}

/** Shell text that a command leads to. */
export interface Script {
  /** "argument" is a line that one program hands to another, as in `concurrently "npm test"`. */
  kind: "start" | "package" | "target" | "file" | "argument";
  /** For a file, its path. Empty where it has none. */
  name: string;
  /** Where it starts. */
  folder: string;
  /** Each runs in a shell of its own, in order. A package script comes with its `pre` and `post` scripts.
   * A file in another language has none. */
  lines: string[];
  /** A file's `$0`, `$1` and so on, by which many pick a function to run. */
  args?: string[];
}

export interface Invocation {
  /** Without wrappers such as `env` or `pnpm exec`. */
  argv: string[];
  /** The programs that were taken off its front. */
  wrappers: string[];
  folder: string;
}

export interface FollowedScript extends Script {
  invocations: Invocation[];
  /** It is no valid shell, or it runs a program whose name only running it would reveal. */
  isUnclear: boolean;
}

/** What one invocation leads to directly. */
export interface Leads {
  scripts: Script[];
  definitions: Definition[];
}

/** Everything that a command leads to. The first script is the command itself. */
export interface Trail extends Leads {
  scripts: FollowedScript[];
}

export function mergeLeads(all: Leads[]): Leads {
  return { scripts: all.flatMap((leads) => leads.scripts), definitions: all.flatMap((leads) => leads.definitions) };
}
