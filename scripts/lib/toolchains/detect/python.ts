// The recipe for Python: uv, poetry, or pip in a virtual environment of the worktree's own.
import { command } from "../../system/rules/text.ts";
import { keysOf, tablesOf } from "../formats.ts";
import { type Detected, type GateKind, isShared, present, type ProjectOnDisk, readAll, topFiles } from "./project.ts";

const SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini"];
const REQUIREMENTS = /^(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?|lint))?\.txt$/;

interface Tool {
  kind: GateKind;
  name: string;
  args: string;
}

/** For each gate, the first tool that the project configures or depends on. */
function toolsOf(project: ProjectOnDisk): Tool[] {
  const tables = tablesOf(readAll(project, [...SETTINGS, "mypy.ini", ".mypy.ini"]));
  const configured = (name: string): boolean =>
    [...tables.keys()].some((heading) => heading.replace(/^tool[.:]/, "").split(".")[0] === name) ||
    topFiles(project, new RegExp(`^\\.?${name}(?:\\.ini|\\.toml|config\\.json)$|^\\.${name}$`)).length > 0;
  const mypyKnowsFiles = /^(?:files|packages|modules) *=/m.test(tables.get("tool.mypy") ?? tables.get("mypy") ?? "");
  const all: Tool[] = [
    { kind: "typecheck", name: "mypy", args: mypyKnowsFiles ? "" : "." },
    { kind: "typecheck", name: "pyright", args: "" },
    { kind: "typecheck", name: "ty", args: "check" },
    { kind: "lint", name: "ruff", args: "check --no-fix" }, // With `fix = true` in its settings, a plain check writes.
    { kind: "lint", name: "flake8", args: "--extend-exclude=.venv" },
    { kind: "test", name: "pytest", args: "" },
  ];
  const hasTests = [".", "test", "tests"].some((folder) =>
    project.list(folder).some((name) => /^(?:conftest|test_\w*|\w+_test)\.py$/.test(name)),
  );
  const used = [
    ...all.filter(({ name }) => configured(name)),
    ...all.filter(({ name }) => declares(project, name) || (name === "pytest" && hasTests)),
  ];
  return all.filter((tool) => tool === used.find(({ kind }) => kind === tool.kind));
}

function mentions(text: string, name: string): boolean {
  return new RegExp(`(?:^|["'])${name}(?![\\w.-])`, "m").test(text);
}

function declares(project: ProjectOnDisk, name: string): boolean {
  return mentions(readAll(project, ["pyproject.toml", ...topFiles(project, REQUIREMENTS)]), name);
}

/** The first dependency group, or else extra, that holds each tool. */
function homesOf(project: ProjectOnDisk, tools: Tool[]): { groups: string[]; extras: string[] } {
  const tables = tablesOf(project.read("pyproject.toml") ?? "");
  const holder = (heading: string, name: string): string | undefined =>
    [...keysOf(tables.get(heading))].find(([, list]) => mentions(list, name))?.[0];
  const groups = tools.map(({ name }) => holder("dependency-groups", name));
  const extras = tools.map(({ name }, at) => !groups[at] && holder("project.optional-dependencies", name));
  return { groups: [...new Set(present(groups))], extras: [...new Set(present(extras))] };
}

function withFlag(flag: string, values: string[]): string[] {
  return values.flatMap((value) => [flag, value]);
}

function gatesOf(tools: Tool[], runner: (name: string) => string): Detected["gates"] {
  return Object.fromEntries(tools.map(({ kind, name, args }) => [kind, `${runner(name)} ${args}`.trim()]));
}

/** `top` is the whole repository, whose lockfile serves the members of a uv workspace. */
export function python(project: ProjectOnDisk, top: ProjectOnDisk): Detected {
  const tools = toolsOf(project);
  const { groups, extras } = homesOf(project, tools);
  const isWorkspace = (folder: ProjectOnDisk): boolean =>
    isShared(folder, "uv.lock") && readAll(folder, ["pyproject.toml"]).includes("[tool.uv.workspace]");
  const isMember = !project.has("uv.lock") && project.has("pyproject.toml") && isWorkspace(top);

  if (isShared(project, "uv.lock") || isMember) {
    // Members share one environment, from which an exact sync would remove the others' packages.
    const scope = present([isWorkspace(project) && "--all-packages", isMember && "--inexact"]);
    const wanted = [...scope, ...withFlag("--group", groups), ...withFlag("--extra", extras)];
    return {
      gates: gatesOf(tools, (name) => `uv run --locked ${declares(project, name) ? "" : `--with ${name} `}${name}`),
      setup: command("uv", "sync", "--locked", ...wanted),
      members: isWorkspace(project) && tools.some(({ kind }) => kind === "test"),
    };
  }
  if (isShared(project, "poetry.lock")) {
    const gates = gatesOf(
      tools.filter(({ name }) => declares(project, name)),
      (name) => `poetry run ${name}`,
    );
    return { gates, setup: command("poetry", "install", ...withFlag("--extras", extras)) };
  }
  return tools.length > 0 ? pip(project, tools) : { gates: {} };
}

function pip(project: ProjectOnDisk, tools: Tool[]): Detected {
  const { groups, extras } = homesOf(project, tools);
  const manifest = project.read("pyproject.toml") ?? "";
  const isPackage = project.has("setup.py") || /^\[(?:build-system|project)\]/m.test(manifest);
  const install = ".venv/bin/python -m pip install";
  const itself = extras.length > 0 ? `.[${extras.join(",")}]` : ".";
  const wanted = [
    ...(isPackage ? ["-e", itself] : []),
    ...withFlag("-r", topFiles(project, REQUIREMENTS)),
    ...withFlag("--group", groups),
    ...tools.map(({ name }) => name),
  ];
  const steps = [
    "python3 -m venv .venv",
    !project.ignores(".venv/") && "echo '*' > .venv/.gitignore",
    groups.length > 0 && `${install} 'pip>=25.1'`, // The first with `--group`.
    `${install} ${command(...wanted)}`,
  ];
  return {
    gates: gatesOf(tools, (name) => `.venv/bin/python -m ${name}`),
    setup: present(steps).join(" && "),
  };
}
