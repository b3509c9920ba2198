// The detector for npm, pnpm, yarn and bun. Gates come only from package scripts, since those hold the project's flags.
import { command, quote } from "../../system/rules/text.ts";
import { commandsIn, invocationsBehind } from "../follow/follow.ts";
import { packageScripts } from "../follow/package_scripts.ts";
import { scriptRequest } from "../follow/script_requests.ts";
import { workspaceMembers } from "../follow/workspaces.ts";
import { asStrings, jsonAt } from "../formats/json.ts";
import { whyNotAGate } from "./hazards.ts";
import { dependenciesOf, type PackageManager, packageManagerOf } from "./package_managers.ts";
import { type Detected, GATE_KINDS, type GateKind, isShared, present, type ProjectOnDisk, readAll } from "./project.ts";
import { kindsRunBy } from "./script_kinds.ts";
import { chainIn } from "./warnings.ts";

const SCRIPT_NAMES: Record<GateKind, string> = {
  typecheck: "typecheck type-check check-types check:types test:types type-tests types:check lint:types typing tsc",
  lint: "lint lint:check check:lint lint:ci test:lint test:eslint eslint",
  format: "format:check check:format check-format fmt:check prettier:check format fmt",
  build: "build build:all compile",
  test: "test test:ci test:run test:unit tests",
};

export function node(project: ProjectOnDisk): Detected | undefined {
  if (!project.has("package.json")) return undefined;
  const manifest = jsonAt(project, "package.json");
  if (!manifest) return { gates: {}, warnings: ["package.json is not valid JSON, so its scripts were not read."] };
  const manager = packageManagerOf(project, asStrings(manifest.packageManager)[0] ?? "");
  const scripts = packageScripts(project);
  const members = workspaceMembers(project).map((folder) => packageScripts(project, folder));

  const run = (name: string): string =>
    name === "test" && manager.name !== "bun" ? `${manager.name} test` : command(manager.name, "run", name);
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
  const onlyInMembers = new Set(members.flatMap((member) => [...member.keys()].filter((name) => !scripts.has(name))));
  const otherScripts = [
    ...[...scripts.keys()].map(run),
    ...[...onlyInMembers].map((name) => everywhere(project, manager, name)),
  ];
  return {
    gates,
    otherScripts: skipsBuild ? otherScripts.filter((line) => !kindsRunBy(project, line).has("build")) : otherScripts,
    setup: installs && (locked ? manager.locked : (manager.unlocked ?? `${manager.name} install`)),
    lockfile: installs && !manager.unlocked && manager.locks[0],
    leaves: [installs && !project.has(".pnp.cjs") && "node_modules/"],
    warnings: [skipsBuild && "No build gate: the project expects a .env file, and its CI does not build it."],
  };
}

/** A task runner knows what must be built first, which the package manager does not. */
function everywhere(project: ProjectOnDisk, manager: PackageManager, script: string): string {
  if (project.has("nx.json")) return `${manager.exec} nx run-many -t ${quote(script)}`;
  if (project.read("turbo.json")?.includes(`"${script}"`)) {
    return `${manager.exec} turbo run ${quote(script)} --continue`;
  }
  return `${manager.everywhere} ${quote(script)}`;
}

/** `format` checks in one project and writes in the next, so it must show that it checks. */
function onlyChecks(project: ProjectOnDisk, line: string): boolean {
  const words = invocationsBehind(project, line).flatMap(({ argv }) => argv);
  return words.some((word) => ["--check", "check", "--list-different", "-c", "-l", "biome"].includes(word));
}

function buildNeedsSecrets(project: ProjectOnDisk): boolean {
  const workflows = project.list(".github/workflows").map((name) => `.github/workflows/${name}`);
  return (
    project.has(".env.example") &&
    workflows.length > 0 &&
    !/(?:run|npm|yarn|turbo) build\b/.test(readAll(project, workflows))
  );
}

/** Where `test` chains other gates and one more command, that command alone: a lint error then hides no test. */
function testAlone(
  project: ProjectOnDisk,
  gates: Record<GateKind, string[]>,
  manager: PackageManager,
): string | undefined {
  const scripts = packageScripts(project);
  if (scripts.has("pretest") || scripts.has("posttest")) return undefined;
  const others = [gates.typecheck, gates.lint, gates.format].map((lines) =>
    lines.find((line) => !whyNotAGate(project, line)),
  );
  const callIn = (line: string): string => {
    const request = scriptRequest(commandsIn(line)[0] ?? []);
    return request ? [...request.names, ...request.args].join(" ") : "";
  };
  const covered = present(present(others).map(callIn));
  const chain = chainIn(scripts.get("test")?.line ?? "");
  const [rest, ...more] = chain.filter((part) => !covered.includes(callIn(part)));
  if (chain.length < 2 || !rest || more.length > 0) return undefined;
  const [program = ""] = rest.split(" ");
  if ([manager.name, "npm", "node"].includes(program)) return rest;
  return dependenciesOf(project).includes(program) ? `${manager.exec} ${rest}` : undefined;
}
