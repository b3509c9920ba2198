// Reads a call of npm, pnpm, yarn, bun, deno or a task runner: which scripts it asks for, and in which packages.
import { type Args, hasFlag, splitArgs, splitLeadingFlags, valuesOf } from "../../shell/args.ts";

export interface ScriptRequest {
  /** Names, or patterns such as `test:*`. */
  names: string[];
  /** Added to each script's own line. */
  args: string[];
  /** Each is relative to the one before, as with `-C`. */
  folders: string[];
  /** Names or folders of packages. */
  filters: string[];
  /** It runs the scripts of the workspace's packages, not those of the folder itself. */
  inMembers: boolean;
}

const MANAGERS = ["npm", "pnpm", "yarn", "bun", "deno"];
const WORKSPACE_RUNNERS = ["turbo", "nx", "lerna"];
const SCRIPT_RUNNERS = ["npm-run-all", "npm-run-all2", "run-s", "run-p", "concurrently"];

const FOLDER_FLAGS = "-C --prefix --cwd --dir";
const FILTER_FLAGS = "-F --filter --workspace";
const VALUED = `${FOLDER_FLAGS} ${FILTER_FLAGS} --loglevel --reporter --workspace-concurrency --include --exclude`;
const RUN = ["run", "run-script", "task"];

/** Undefined where the command runs no scripts. */
export function scriptRequest([program = "", ...words]: string[]): ScriptRequest | undefined {
  if (MANAGERS.includes(program)) return managerRequest(program, words);
  if (program === "node") {
    return words.includes("--run") ? managerRequest("npm", words.slice(words.indexOf("--run") + 1)) : undefined;
  }
  const inMembers = WORKSPACE_RUNNERS.includes(program);
  if (!inMembers && !SCRIPT_RUNNERS.includes(program)) return undefined;
  // These name scripts in many ways (`--targets=a,b`, `npm:a`, `web#a`, `"a -- --fix"`), so any word may be one.
  const names = words.flatMap((word) => word.replace(/^(?:npm|pnpm|yarn|bun):/, "").split(/[=,# ]/));
  return { ...placeOf(splitArgs(words, VALUED)), names, args: [], inMembers };
}

function managerRequest(manager: string, given: string[]): ScriptRequest | undefined {
  const words = given.map((word) => longFlag(manager, word));
  const skipFlags = (rest: string[]): string[] => splitLeadingFlags(rest, VALUED).operands;
  let rest = skipFlags(words);
  while (["workspaces", "foreach", "recursive"].includes(rest[0] ?? "")) rest = skipFlags(rest.slice(1));
  const [verb = ""] = rest;
  // `bun test` and `deno test` are runners of their own, not scripts.
  if ((manager === "bun" && ["test", "build"].includes(verb)) || (manager === "deno" && verb !== "task")) {
    return undefined;
  }
  const [name, ...after] = RUN.includes(verb) ? skipFlags(rest.slice(1)) : rest;
  if (!name) return undefined;

  // npm and pnpm also take their own flags after the script's name.
  const own = splitArgs(manager.endsWith("npm") ? words : words.slice(0, words.length - after.length), VALUED);
  const place = placeOf(own);
  const inEveryMember =
    hasFlag(own, "-r --recursive --workspaces") || ["workspaces", "recursive"].includes(own.operands[0] ?? "");
  const passedOn = given.slice(given.length - after.length);
  return {
    ...place,
    names: [name === "t" && manager.endsWith("npm") ? "test" : name],
    args: argumentsForScript(manager, passedOn),
    inMembers: inEveryMember || place.filters.length > 0,
  };
}

/** To pnpm, `-w` means the root instead. */
function longFlag(manager: string, word: string): string {
  if (manager === "npm" && word === "-ws") return "--workspaces";
  const namesWorkspace = (manager === "npm" && word === "-w") || (manager === "yarn" && word === "workspace");
  return namesWorkspace ? "--workspace" : word;
}

/** npm keeps the flags before `--` for itself. */
function argumentsForScript(manager: string, words: string[]): string[] {
  if (manager !== "npm") return words.filter((word) => word !== "--");
  return splitArgs(words, `${VALUED} -w`).operands;
}

function placeOf(args: Args): Pick<ScriptRequest, "folders" | "filters"> {
  return { folders: valuesOf(args, FOLDER_FLAGS), filters: valuesOf(args, FILTER_FLAGS) };
}
