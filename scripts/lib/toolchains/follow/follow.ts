// Follows a command to what it runs: package scripts, Deno tasks, make, just and rake targets, and script files.
// It reads loosely on purpose. A runner counts wherever it stands in a command, so that no wrapper needs a rule.
import { posix } from "node:path";
import { UNKNOWN } from "../../shell/args.ts";
import { readShell } from "../../shell/read.ts";
import type { ProjectFiles } from "../project_files.ts";
import { packageScriptLeads } from "./package_scripts.ts";
import { scriptFileLeads } from "./script_files.ts";
import { targetLeads } from "./targets.ts";
import { type FollowedScript, type Invocation, type Leads, mergeLeads, type Script, type Trail } from "./trail.ts";

/** The shell reader wants absolute paths, so the project gets a made-up place. */
const TOP = "/project";
const MAX_WORDS = 200;
/** A script that calls itself with one more argument never repeats, so each name is followed only so often. */
const MAX_VISITS = 10;
const MAX_ARGUMENT_LINES = 1000;

export function follow(files: ProjectFiles, line: string): Trail {
  const trail: Trail = { scripts: [], definitions: [] };
  const queue: Script[] = [{ kind: "start", name: "", folder: ".", lines: [line] }];
  const isNew = visitCounter();
  // The loop also takes in what is pushed while it runs.
  for (const script of queue) {
    const followed = readScript(script);
    const leads = mergeLeads(followed.invocations.map((invocation) => leadsOf(files, invocation)));
    trail.scripts.push(followed);
    trail.definitions = trail.definitions.concat(leads.definitions);
    for (const next of leads.scripts.filter(isNew)) queue.push(next);
  }
  return trail;
}

/** Every command that a line leads to, its own among them. */
export function invocationsBehind(files: ProjectFiles, line: string): Invocation[] {
  return follow(files, line).scripts.flatMap((script) => script.invocations);
}

function visitCounter(): (script: Script) => boolean {
  const visits = new Map<string, Set<string>>();
  return ({ kind, name, folder, lines, args = [] }) => {
    const key = kind === "argument" ? kind : `${kind}\0${folder}\0${name}`;
    const seen = visits.get(key) ?? new Set();
    const text = [folder, ...lines, ...args].join("\0");
    if (seen.has(text) || seen.size >= (kind === "argument" ? MAX_ARGUMENT_LINES : MAX_VISITS)) return false;
    visits.set(key, seen.add(text));
    return true;
  };
}

/** The commands that a line itself holds, without following any. */
export function commandsIn(line: string): string[][] {
  return readShell(line, TOP, "/").calls.map(({ argv }) => argv);
}

function readScript(script: Script): FollowedScript {
  const readings = script.lines.map((line) => readShell(line, posix.join(TOP, script.folder), "/", script.args));
  const calls = readings.flatMap((reading) => reading.calls);
  const invocations = calls.map(({ argv, wrappers, cwd }) => ({
    argv: argv.slice(0, MAX_WORDS).map(withoutUnknown),
    wrappers,
    // After a `cd` that we cannot follow, the best guess is where the script began.
    folder: `${cwd}/`.startsWith(`${TOP}/`) ? posix.relative(TOP, cwd!) || "." : script.folder,
  }));
  const isShell = readings.length > 0 && !readings.some(({ unreadable }) => unreadable);
  const isUnclear = !isShell || calls.some(({ argv }) => argv[0]?.endsWith(UNKNOWN));
  return { ...script, invocations, isUnclear };
}

/** `$ROOT/ci/check.sh` and `${PREFIX}pytest` still name a file and a tool. */
function withoutUnknown(word: string): string {
  return word.replaceAll(`${UNKNOWN}/`, "./").replaceAll(UNKNOWN, "");
}

/** Their arguments are text, not commands. */
export function onlyPrints({ argv }: Invocation): boolean {
  return ["echo", "printf"].includes(argv[0] ?? "");
}

function leadsOf(files: ProjectFiles, invocation: Invocation): Leads {
  if (onlyPrints(invocation)) return mergeLeads([]);
  const { argv, folder } = invocation;
  const fromEachWord = argv.flatMap((word, at) => {
    const command = [posix.basename(word), ...argv.slice(at + 1)];
    return [packageScriptLeads(files, command, folder), targetLeads(files, command, folder)];
  });
  return mergeLeads([...fromEachWord, scriptFileLeads(files, argv, folder), argumentLeads(invocation)]);
}

function argumentLeads({ argv, folder }: Invocation): Leads {
  // The shell reader has already gone into `sh -c LINE`.
  if (/^(?:ba|da|k|z)?sh$/.test(posix.basename(argv[0] ?? "")) && /^-\w*c$/.test(argv[1] ?? "")) return mergeLeads([]);
  const lines = argv.slice(1).filter((word) => /\s/.test(word));
  const scripts = lines.map((line): Script => ({
    kind: "argument",
    name: "",
    folder,
    lines: [line.replace(/^[\w-]+=/, "")],
  }));
  return { scripts, definitions: [] };
}
