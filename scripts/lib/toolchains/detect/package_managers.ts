// Which of npm, pnpm, yarn and bun a project uses, and how each installs and runs things.
import { NODE_LOCKFILES } from "../ecosystems.ts";
import { asObject, jsonAt } from "../formats/json.ts";
import type { ProjectFiles } from "../project_files.ts";
import { hasAny, type ProjectOnDisk } from "./project.ts";

interface Commands {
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
    locks: NODE_LOCKFILES.pnpm,
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-lockfile",
    exec: "pnpm exec",
    everywhere: "pnpm -r --no-bail run",
  },
  bun: {
    locks: NODE_LOCKFILES.bun,
    locked: "bun install --frozen-lockfile",
    unlocked: "bun install --no-save",
    exec: "bun run",
    everywhere: "bun run --filter '*'",
  },
  // Yarn 1's own `workspaces run` fails at a package without the script.
  yarn: {
    locks: NODE_LOCKFILES.yarn,
    locked: "yarn install --frozen-lockfile",
    unlocked: "yarn install --no-lockfile",
    exec: "yarn run",
    everywhere: NPM_EVERYWHERE,
  },
  npm: {
    locks: NODE_LOCKFILES.npm,
    locked: "npm ci",
    unlocked: "npm install --no-package-lock",
    exec: "npx",
    everywhere: NPM_EVERYWHERE,
  },
} satisfies Record<string, Commands>;
const MODERN_YARN: Commands = {
  locks: NODE_LOCKFILES.yarn,
  locked: "yarn install --immutable",
  exec: "yarn run",
  everywhere: "yarn workspaces foreach -A run",
};

export type PackageManager = Commands & { name: string };

/** `declared` is the `packageManager` of package.json. */
export function packageManagerOf(project: ProjectOnDisk, declared: string): PackageManager {
  const names = Object.keys(MANAGERS) as (keyof typeof MANAGERS)[];
  const name =
    names.find((name) => declared.startsWith(`${name}@`)) ??
    names.find((name) => hasAny(project, MANAGERS[name].locks)) ??
    (project.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const modernYarn = name === "yarn" && (project.has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(declared));
  return { name, ...(modernYarn ? MODERN_YARN : MANAGERS[name]) };
}

export function dependenciesOf(project: ProjectFiles): string[] {
  const { dependencies, devDependencies, optionalDependencies } = jsonAt(project, "package.json") ?? {};
  return [dependencies, devDependencies, optionalDependencies].flatMap((table) => Object.keys(asObject(table)));
}
