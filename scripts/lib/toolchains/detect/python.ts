// The recipe for Python: uv, poetry, tox, or pip in a virtual environment of the worktree's own.
import { command } from "../../system/rules/text.ts";
import { hazardOf } from "./hazards.ts";
import { keysOf, sectionsOf } from "./manifests.ts";
import { type GateKind, isShared, named, present, type Project, type Proposal, readAll } from "./project.ts";

const SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini"];
const REQUIREMENTS = /^(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?|lint))?\.txt$/;
const BYTECODE = "__pycache__/*.pyc";
const TOX_ENVS = {
  typecheck: ["type", "typing", "typecheck", "types", "mypy"],
  lint: ["lint", "style", "flake8", "ruff"],
};

interface Tool {
  kind: GateKind;
  name: string;
  args: string;
}

/** For each gate, the first tool that the project configures or depends on. */
function toolsOf(project: Project): Tool[] {
  const sections = sectionsOf(readAll(project, [...SETTINGS, "mypy.ini", ".mypy.ini"]));
  const configured = (name: string): boolean =>
    [...sections.keys()].some((heading) => heading.replace(/^tool[.:]/, "").split(".")[0] === name) ||
    [`${name}.ini`, `${name}.toml`, `.${name}.toml`, `.${name}`, `${name}config.json`].some((file) =>
      project.has(file),
    );
  const mypyKnowsFiles = /^(?:files|packages|modules) *=/m.test(
    sections.get("tool.mypy") ?? sections.get("mypy") ?? "",
  );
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

function declares(project: Project, name: string): boolean {
  return mentions(readAll(project, ["pyproject.toml", ...named(project, REQUIREMENTS)]), name);
}

/** The first dependency group, or else extra, that holds each tool. */
function homesOf(project: Project, tools: Tool[]): { groups: string[]; extras: string[] } {
  const sections = sectionsOf(project.read("pyproject.toml") ?? "");
  const holder = (heading: string, name: string): string | undefined =>
    [...keysOf(sections.get(heading))].find(([, list]) => mentions(list, name))?.[0];
  const groups = tools.map(({ name }) => holder("dependency-groups", name));
  const extras = tools.map(({ name }, at) => !groups[at] && holder("project.optional-dependencies", name));
  return { groups: [...new Set(present(groups))], extras: [...new Set(present(extras))] };
}

function each(flag: string, values: string[]): string[] {
  return values.flatMap((value) => [flag, value]);
}

function gatesOf(tools: Tool[], runner: (name: string) => string): Proposal["gates"] {
  return Object.fromEntries(tools.map(({ kind, name, args }) => [kind, `${runner(name)} ${args}`.trim()]));
}

export function python(project: Project): Proposal | undefined {
  const requirements = named(project, REQUIREMENTS);
  const manifests = ["pyproject.toml", "setup.py", "tox.ini", "tox.toml", "pytest.ini", ...requirements];
  if (!manifests.some((name) => project.has(name))) return undefined;
  const tools = toolsOf(project);
  const { groups, extras } = homesOf(project, tools);

  if (isShared(project, "uv.lock")) {
    const workspace = project.read("pyproject.toml")?.includes("[tool.uv.workspace]") ? ["--all-packages"] : [];
    return {
      gates: gatesOf(tools, (name) => `uv run --locked ${declares(project, name) ? "" : `--with ${name} `}${name}`),
      setup: command("uv", "sync", "--locked", ...workspace, ...each("--group", groups), ...each("--extra", extras)),
      leaves: [BYTECODE],
    };
  }
  if (isShared(project, "poetry.lock")) {
    const gates = gatesOf(
      tools.filter(({ name }) => declares(project, name)),
      (name) => `poetry run ${name}`,
    );
    return { gates, setup: command("poetry", "install", ...each("--extras", extras)), leaves: [BYTECODE] };
  }
  const viaTox = mentions(readAll(project, requirements), "pytest") ? undefined : tox(project);
  if (viaTox || tools.length === 0) return viaTox;

  const isPackage =
    project.has("setup.py") || /^\[(?:build-system|project)\]/m.test(project.read("pyproject.toml") ?? "");
  const pip = ".venv/bin/python -m pip install";
  const wanted = [
    ...(isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : []),
    ...each("-r", requirements),
    ...each("--group", groups),
    ...tools.map(({ name }) => name),
  ];
  const steps = [
    "python3 -m venv .venv",
    !project.ignores(".venv/") && "echo '*' > .venv/.gitignore",
    groups.length > 0 && `${pip} 'pip>=25.1'`, // The first with `--group`.
    `${pip} ${command(...wanted)}`,
  ];
  return {
    gates: gatesOf(tools, (name) => `.venv/bin/python -m ${name}`),
    setup: present(steps).join(" && "),
    leaves: [BYTECODE, isPackage && eggInfo(project)],
  };
}

/** The folder that setuptools, the default back end, writes during an editable install. */
function eggInfo(project: Project): string | undefined {
  const manifest = project.read("pyproject.toml") ?? "";
  if (/^build-backend *= *["'](?!setuptools)/m.test(manifest)) return undefined;
  const name = /^name *= *["']([\w.-]+)/m.exec(manifest)?.[1] ?? "*";
  return `${name.replaceAll("-", "_")}.egg-info/`;
}

/** One environment per gate: a bare `tox` runs every interpreter, and whatever else is listed. */
function tox(project: Project): Proposal | undefined {
  const sections = sectionsOf(readAll(project, [...SETTINGS, "tox.toml"]));
  const isSafe = (headings: string[]): boolean => {
    const body = present(headings.map((heading) => sections.get(heading)))[0];
    const commands = keysOf(body).get("commands") ?? "";
    return body !== undefined && !hazardOf(project, commands.split(/[\s"',[\]]+/));
  };
  if (!isSafe(["testenv", "env_run_base", "tool.tox.env_run_base"])) return undefined;
  const firstOf = (names: string[]): string[] =>
    names
      .filter((name) => isSafe([`testenv:${name}`, `env.${name}`, `tool.tox.env.${name}`]))
      .map((name) => `tox run -e ${name}`);
  return {
    gates: { typecheck: firstOf(TOX_ENVS.typecheck), lint: firstOf(TOX_ENVS.lint), test: "tox run -e py" },
    leaves: [BYTECODE],
  };
}
