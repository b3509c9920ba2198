// The recipe for npm, pnpm, yarn and bun. Gates come only from package scripts, since those hold the project's flags.
import { whyNotAGate } from "./hazards.ts";
import { dependenciesOf, jsonAt, membersOf, scriptsAt } from "./manifests.ts";
import { GATE_KINDS, type GateKind, isShared, present, type Project, type Proposal, readAll } from "./project.ts";
import { commandsIn, scriptCall, scriptsBehind } from "./scripts_behind.ts";
import { chainIn } from "./warnings.ts";

const SCRIPT_NAMES: Record<GateKind, string> = {
  typecheck: "typecheck type-check check-types check:types test:types type-tests types:check lint:types typing tsc",
  lint: "lint lint:check check:lint lint:ci test:lint test:eslint eslint",
  format: "format:check check:format check-format fmt:check prettier:check format fmt",
  build: "build build:all compile",
  test: "test test:ci test:run test:unit tests",
};

interface Manager {
  locks: string[];
  /** Installs exactly the lockfile. */
  locked: string;
  /** Installs without writing a lockfile. */
  unlocked?: string;
  exec: string;
  /** Followed by a script's name, runs it in every package that has it. */
  everywhere: string;
}

const NPM_EVERYWHERE = "npm run --workspaces --if-present";
const MANAGERS = {
  pnpm: {
    locks: ["pnpm-lock.yaml"],
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-lockfile",
    exec: "pnpm exec",
    everywhere: "pnpm -r --no-bail run",
  },
  bun: {
    locks: ["bun.lock", "bun.lockb"],
    locked: "bun install --frozen-lockfile",
    unlocked: "bun install --no-save",
    exec: "bun run",
    everywhere: "bun run --filter '*'",
  },
  // Yarn 1's own `workspaces run` fails at a package without the script.
  yarn: {
    locks: ["yarn.lock"],
    locked: "yarn install --frozen-lockfile",
    unlocked: "yarn install --no-lockfile",
    exec: "yarn run",
    everywhere: NPM_EVERYWHERE,
  },
  npm: {
    locks: ["package-lock.json", "npm-shrinkwrap.json"],
    locked: "npm ci",
    unlocked: "npm install --no-package-lock",
    exec: "npx",
    everywhere: NPM_EVERYWHERE,
  },
} satisfies Record<string, Manager>;
const MODERN_YARN: Manager = {
  locks: ["yarn.lock"],
  locked: "yarn install --immutable",
  exec: "yarn run",
  everywhere: "yarn workspaces foreach -A run",
};

function managerOf(project: Project, declared: string): Manager & { name: string } {
  const names = Object.keys(MANAGERS) as (keyof typeof MANAGERS)[];
  const name =
    names.find((name) => declared.startsWith(`${name}@`)) ??
    names.find((name) => MANAGERS[name].locks.some((lock) => project.has(lock))) ??
    (project.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const modernYarn = name === "yarn" && (project.has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(declared));
  return { name, ...(modernYarn ? MODERN_YARN : MANAGERS[name]) };
}

export function node(project: Project): Proposal | undefined {
  if (!project.has("package.json")) return undefined;
  const manifest = jsonAt(project, "package.json");
  if (!manifest) return { gates: {}, warnings: ["package.json is not valid JSON, so its scripts were not read."] };
  const manager = managerOf(project, typeof manifest.packageManager === "string" ? manifest.packageManager : "");
  const scripts = scriptsAt(project);
  const members = membersOf(project).map((folder) => scriptsAt(project, folder));

  const run = (name: string): string =>
    name === "test" && manager.name !== "bun" ? `${manager.name} test` : `${manager.name} run ${name}`;
  const candidates = (kind: GateKind): string[] => {
    const names = SCRIPT_NAMES[kind].split(" ");
    const inMembers = names.filter((name) => members.some((member) => member.has(name)));
    return [
      ...names.filter((name) => scripts.has(name)).map(run),
      ...inMembers.map((name) => everywhere(project, manager, name)),
    ];
  };
  const gates = Object.fromEntries(GATE_KINDS.map((kind) => [kind, candidates(kind)])) as Record<GateKind, string[]>;
  gates.format = gates.format.filter((line) => onlyChecks(project, line));
  const skipsBuild = gates.build.length > 0 && buildNeedsSecrets(project);
  if (skipsBuild) gates.build = [];
  gates.test = [...present(testAlone(project, gates, manager)), ...gates.test];

  const installs = members.length > 0 || dependenciesOf(project).length > 0;
  const locked = manager.locks.some((lock) => isShared(project, lock));
  return {
    gates,
    setup: installs && (locked ? manager.locked : (manager.unlocked ?? `${manager.name} install`)),
    lockfile: installs && !manager.unlocked && manager.locks[0],
    leaves: [installs && !project.has(".pnp.cjs") && "node_modules/"],
    warnings: [skipsBuild && "No build gate: the project expects a .env file, and its CI does not build it."],
  };
}

/** A task runner knows what must be built first, which the package manager does not. */
function everywhere(project: Project, manager: Manager, script: string): string {
  if (project.has("nx.json")) return `${manager.exec} nx run-many -t ${script}`;
  if (project.read("turbo.json")?.includes(`"${script}"`)) return `${manager.exec} turbo run ${script} --continue`;
  return `${manager.everywhere} ${script}`;
}

/** `format` checks in one project and writes in the next, so it must show that it checks. */
function onlyChecks(project: Project, line: string): boolean {
  const words = scriptsBehind(project, line).flatMap((script) => commandsIn(script.line).flat());
  return words.some((word) => ["--check", "check", "--list-different", "-c", "-l", "biome"].includes(word));
}

function buildNeedsSecrets(project: Project): boolean {
  const workflows = project.list(".github/workflows").map((name) => `.github/workflows/${name}`);
  return (
    project.has(".env.example") &&
    workflows.length > 0 &&
    !/(?:run|npm|yarn|turbo) build\b/.test(readAll(project, workflows))
  );
}

/** Where `test` chains other gates and one more command, that command alone: a lint error then hides no test. */
function testAlone(
  project: Project,
  gates: Record<GateKind, string[]>,
  manager: Manager & { name: string },
): string | undefined {
  const scripts = scriptsAt(project);
  if (scripts.has("pretest") || scripts.has("posttest")) return undefined;
  const others = [gates.typecheck, gates.lint, gates.format].map((lines) =>
    lines.find((line) => !whyNotAGate(project, line)),
  );
  const callIn = (line: string): string => scriptCall(commandsIn(line)[0] ?? []).join(" ");
  const covered = present(present(others).map(callIn));
  const chain = chainIn(scripts.get("test") ?? "");
  const [rest, ...more] = chain.filter((part) => !covered.includes(callIn(part)));
  if (chain.length < 2 || !rest || more.length > 0) return undefined;
  const [program = ""] = rest.split(" ");
  if ([manager.name, "npm", "node"].includes(program)) return rest;
  return dependenciesOf(project).includes(program) ? `${manager.exec} ${rest}` : undefined;
}
