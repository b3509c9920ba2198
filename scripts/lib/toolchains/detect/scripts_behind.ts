// Follows a command into the package scripts, tasks and make or just targets that it runs.
import { hasFlag, splitArgs } from "../../shell/args.ts";
import { readShell } from "../../shell/read.ts";
import { command } from "../../system/rules/text.ts";
import { denoTasks, JUSTFILES, MAKEFILES, membersOf, scriptsAt, targetsOf } from "./manifests.ts";
import { named, type Project, readAll } from "./project.ts";

export interface Script {
  /** The script's or target's name; empty for the command that we began with. */
  name: string;
  folder: string;
  line: string;
}

const MAX_SCRIPTS = 500;
const MANAGER_VALUED = "-F --filter -w --workspace -C --dir --prefix --cwd";

export function commandsIn(line: string): string[][] {
  return readShell(line, "/", "/").calls.map(({ argv }) => argv);
}

/** The line itself and every script that it reaches, each once. */
export function scriptsBehind(project: Project, line: string): Script[] {
  const found = new Map<string, Script>([["", { name: "", folder: ".", line }]]);
  const members = membersOf(project);
  for (const { folder, line } of found.values()) {
    for (const argv of commandsIn(line)) {
      if (found.size > MAX_SCRIPTS) break; // A script that calls itself with more arguments never repeats.
      for (const next of calledBy(project, argv, folder, members)) found.set(JSON.stringify(next), next);
    }
  }
  return [...found.values()];
}

/** The package script that a command such as `npm run lint` or `pnpm lint` names, and the arguments for it. */
export function scriptCall([program = "", ...args]: string[]): string[] {
  if (!["npm", "pnpm", "yarn", "bun"].includes(program)) return [];
  const { operands } = splitArgs(args, program === "npm" ? MANAGER_VALUED : MANAGER_VALUED.replace("-w ", ""), true);
  if (["run", "run-script"].includes(operands[0] ?? "")) {
    return splitArgs(operands.slice(1), MANAGER_VALUED, true).operands;
  }
  return program === "bun" && ["test", "build"].includes(operands[0] ?? "") ? [] : operands; // These are bun's own.
}

function calledBy(project: Project, argv: string[], folder: string, members: string[]): Script[] {
  const [program = "", ...args] = argv;
  if (program === "make" || program === "just") {
    const targets = targetsOf(readAll(project, named(project, program === "make" ? MAKEFILES : JUSTFILES)));
    return args.flatMap((name) => {
      const target = targets.get(name);
      if (!target) return [];
      const lines = target.lines.map((line) => line.replace(/\$[({]MAKE[)}]/g, "make"));
      const all = target.needs.length > 0 ? [command(program, ...target.needs), ...lines] : lines;
      return all.filter(Boolean).map((line) => ({ name, folder, line })); // One broken line must not hide the next.
    });
  }
  if (program === "deno" && args[0] === "task") {
    const line = denoTasks(project).get(args[1] ?? "");
    return line ? [{ name: args[1]!, folder, line }] : [];
  }
  // Task runners name scripts in many ways (`--targets=a,b`, `npm:a`, `lint:*`), so any word may be one.
  const words = args.flatMap((word) => word.replace(/^npm:/, "").split(/[=,]/));
  if (["npm-run-all", "run-s", "run-p", "concurrently"].includes(program)) return scriptsNamed(project, folder, words);
  const [name = "", ...rest] = scriptCall(argv);
  const fansOut =
    [program, name].some((word) => ["turbo", "nx", "lerna", "workspace", "workspaces"].includes(word)) ||
    (name !== "" && hasFlag(splitArgs(args), "-r --recursive --workspaces --workspace -F --filter"));
  if (fansOut) return members.flatMap((member) => scriptsNamed(project, member, words));
  return name
    ? scriptsNamed(
        project,
        folder,
        [name],
        rest.filter((word) => word !== "--"),
      )
    : [];
}

/** Each with its `pre` and `post` scripts, which run as one chain. */
function scriptsNamed(project: Project, folder: string, patterns: string[], args: string[] = []): Script[] {
  const scripts = scriptsAt(project, folder);
  const matches = (name: string, pattern: string): boolean =>
    pattern.includes(":*") ? name.startsWith(pattern.slice(0, pattern.indexOf("*"))) : name === pattern;
  return [...scripts]
    .filter(([name]) => patterns.some((pattern) => matches(name, pattern)))
    .map(([name, own]) => {
      const parts = [scripts.get(`pre${name}`), `${own} ${command(...args)}`.trim(), scripts.get(`post${name}`)];
      return { name, folder, line: parts.filter(Boolean).join(" && ") };
    });
}
