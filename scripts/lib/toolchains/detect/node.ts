// The recipe for npm, pnpm, yarn and bun. Gates come only from package scripts, since those hold the project's flags.
import { NODE_LOCKFILES } from "../ecosystems.ts";
import { asObject, jsonAt } from "../formats.ts";
import type { ProjectFiles } from "../project_files.ts";
import { type Detected, GATE_KINDS, type GateKind, isShared, type ProjectOnDisk } from "./project.ts";
import { scriptsBehind, scriptsIn, workspaceMembers } from "./scripts.ts";

const SCRIPT_NAMES: Record<GateKind, string> = {
  typecheck:
    "typecheck type-check check-types check:types test:types type-tests types:check lint:types typing tsc types check",
  lint: "lint lint:check check:lint lint:ci test:lint test:eslint eslint",
  format: "format:check check:format format-check check-format fmt:check prettier:check format fmt",
  build: "build build:all compile",
  test: "test test:ci test:run test:unit tests",
};

/** These names check in one project and write in the next, so the script must show that it checks. */
const CHECKS_TYPES = /--noEmit|svelte-check|astro check|typecheck/i;
const CHECKS_FORMAT = /(?:--| )check\b|--list-different| -[cl]\b|\bbiome /;
const MUST_SHOW: Record<string, RegExp> = {
  types: CHECKS_TYPES,
  check: CHECKS_TYPES,
  format: CHECKS_FORMAT,
  fmt: CHECKS_FORMAT,
};

interface Manager {
  /** Installs exactly the lockfile. */
  locked: string;
  /** Installs without writing a lockfile. */
  unlocked?: string;
  exec: string;
  /** Followed by a script's name, runs it in every package that has it, and goes on after a failure. */
  everywhere: string;
}

const NPM_EVERYWHERE = "npm run --workspaces --if-present";
const MANAGERS: Record<keyof typeof NODE_LOCKFILES, Manager> = {
  pnpm: {
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-lockfile",
    exec: "pnpm exec",
    everywhere: "pnpm -r --no-bail run",
  },
  bun: {
    locked: "bun install --frozen-lockfile",
    unlocked: "bun install --no-save",
    exec: "bun run",
    everywhere: "bun run --filter '*'",
  },
  yarn: {
    locked: "yarn install --frozen-lockfile",
    unlocked: "yarn install --no-lockfile",
    exec: "yarn run",
    everywhere: NPM_EVERYWHERE, // Yarn 1's own `workspaces run` fails at a package without the script.
  },
  npm: { locked: "npm ci", unlocked: "npm install --no-package-lock", exec: "npx", everywhere: NPM_EVERYWHERE },
};
const MODERN_YARN: Manager = {
  locked: "yarn install --immutable",
  exec: "yarn run",
  everywhere: "yarn workspaces foreach -A run",
};

export function node(project: ProjectOnDisk): Detected {
  const manifest = jsonAt(project, "package.json");
  if (!manifest) return { gates: {}, warning: "is not valid JSON, so its scripts were not read" };
  const manager = managerOf(project, String(manifest.packageManager));
  const scripts = scriptsIn(project);
  const members = workspaceMembers(project);
  const inMembers = new Set(members.flatMap((folder) => [...scriptsIn(project, folder).keys()]));

  const atTop = (name: string): string => {
    const hasHooks = scripts.has(`pre${name}`) || scripts.has(`post${name}`);
    const run = name === "test" && manager.name !== "bun" ? `${manager.name} test` : `${manager.name} run ${name}`;
    return (!hasHooks && withoutBail(scripts.get(name)!, manager)) || run;
  };
  // A task runner knows what must be built first, which the package manager does not.
  const everywhere = (name: string): string => {
    if (project.has("nx.json")) return `${manager.exec} nx run-many -t ${name}`;
    const isTurboTask = project.read("turbo.json")?.includes(`"${name}"`);
    return isTurboTask ? `${manager.exec} turbo run ${name} --continue` : `${manager.everywhere} ${name}`;
  };
  const ifItChecks = (name: string, line: string): string[] =>
    !MUST_SHOW[name] ||
    scriptsBehind(project, line)
      .slice(1)
      .some((script) => MUST_SHOW[name]!.test(script.line))
      ? [line]
      : [];
  const candidates = (names: string[]): string[] => [
    ...names.filter((name) => scripts.has(name)).flatMap((name) => ifItChecks(name, atTop(name))),
    ...names.filter((name) => inMembers.has(name)).flatMap((name) => ifItChecks(name, everywhere(name))),
  ];

  const tables = [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies];
  const installs = members.length > 0 || tables.some((table) => Object.keys(asObject(table)).length > 0);
  const locks = NODE_LOCKFILES[manager.name];
  const isLocked = locks.some((lock) => isShared(project, lock));
  return {
    gates: Object.fromEntries(GATE_KINDS.map((kind) => [kind, candidates(SCRIPT_NAMES[kind].split(" "))])),
    setup: installs && (isLocked ? manager.locked : (manager.unlocked ?? `${manager.name} install`)),
    exec: manager.exec,
    members,
  };
}

/** `declared` is the `packageManager` of package.json. */
function managerOf(project: ProjectFiles, declared: string): Manager & { name: keyof typeof MANAGERS } {
  const names = Object.keys(MANAGERS) as (keyof typeof MANAGERS)[];
  const name =
    names.find((name) => declared.startsWith(`${name}@`)) ??
    names.find((name) => NODE_LOCKFILES[name].some((lock) => project.has(lock))) ??
    (project.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const isModernYarn = name === "yarn" && (project.has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(declared));
  return { name, ...(isModernYarn ? MODERN_YARN : MANAGERS[name]) };
}

/** pnpm, Turborepo and Lerna stop at the first red package, whose old failure would then hide a new one in the next. */
function withoutBail(line: string, { exec }: Manager): string | undefined {
  if (/[&|;$\n]|--no-bail|--continue/.test(line)) return undefined;
  if (/^pnpm\b.* (?:-r|--recursive|--parallel) /.test(line)) return line.replace("pnpm", "pnpm --no-bail");
  if (line.startsWith("turbo ")) return `${exec} ${line.replace(/ -- |$/, " --continue$&")}`;
  return line.startsWith("lerna run ") ? `${exec} ${line.replace(/ -- |$/, " --no-bail$&")}` : undefined;
}
