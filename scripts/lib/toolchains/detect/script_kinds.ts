// Tells what a script is for by the tools that it runs, so that `"types": "tsc --noEmit"` is found under any name.
import { basename } from "node:path";
import { invocationsBehind } from "../follow/follow.ts";
import { packageScriptLeads } from "../follow/package_scripts.ts";
import type { Invocation } from "../follow/trail.ts";
import { asObject, jsonAt } from "../formats/json.ts";
import { TASK_FILES } from "../formats/task_files.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { isChore } from "./hazards.ts";
import type { GateKind } from "./project.ts";

const COMPILERS = "tsc|vue-tsc|tsgo";

/** Each is matched against the start of a command. The first to match counts. */
const TOOLS: [GateKind, string][] = [
  ["typecheck", `(?:${COMPILERS}) .*--noEmit|svelte-check|(?:astro|flow|cargo|deno|ty) check|nux[it] typecheck`],
  ["typecheck", "mypy|pyright|basedpyright"],
  ["lint", "eslint|oxlint|xo|standard|stylelint|biome (?:lint|check|ci)|(?:next|ng|expo|deno) lint"],
  ["lint", "ruff check|flake8|pylint|go vet|golangci-lint run|cargo clippy|rubocop"],
  ["format", "prettier .*(?:--check|--list-different|-c|-l)|dprint check|biome format"],
  ["format", "(?:oxfmt|black|ruff format|(?:cargo|deno) fmt) .*--check"],
  ["build", `${COMPILERS}|tsup|tsdown|unbuild|rollup|(?:vite|next|nuxt|astro|ng|go|cargo) build`],
  ["test", "jest|vitest|mocha|ava|tap|uvu|borp|node .*--test|tsx .*--test|(?:bun|deno|go|cargo) test|pytest|rspec"],
];
const PATTERNS = TOOLS.map(([kind, source]) => ({ kind, pattern: new RegExp(`^(?:${source}) `) }));

/** `uv run pytest` is a call of pytest. */
const LAUNCHER = /^(?:(?:uv|poetry|pdm|pipenv) run|bundle exec|python[\d.]* -m|c8|nyc|pnpm|yarn)(?: --?\S+)* /;
/** Writes the code that a check then needs, as `svelte-kit sync` does. */
const PREPARES = /^\S+ (?:sync|prepare|typegen|generate) $/;

/** The kinds of the tools that a command leads to. `undefined` among them stands for work of any other kind. */
export function kindsRunBy(files: ProjectFiles, line: string): Set<GateKind | undefined> {
  const working = invocationsBehind(files, line).filter((invocation) => doesWork(files, invocation));
  return new Set(working.map((invocation) => kindOf(files, invocation)));
}

function textOf([program = "", ...args]: string[]): string {
  return `${[basename(program), ...args].join(" ")} `.replace(LAUNCHER, "");
}

/** A call of another script does none: that script's own commands are on the trail. */
function doesWork(files: ProjectFiles, { argv, folder }: Invocation): boolean {
  const callsScript =
    packageScriptLeads(files, argv, folder).scripts.length > 0 || Object.hasOwn(TASK_FILES, argv[0] ?? "");
  return !callsScript && !isChore(argv) && !PREPARES.test(textOf(argv));
}

function kindOf(files: ProjectFiles, { argv, folder }: Invocation): GateKind | undefined {
  const text = textOf(argv);
  if (new RegExp(`^(?:${COMPILERS}) `).test(text)) {
    const options = asObject(jsonAt(files, pathIn(folder, "tsconfig.json"))?.compilerOptions);
    if (options.noEmit === true) return "typecheck";
  }
  return PATTERNS.find(({ pattern }) => pattern.test(text))?.kind;
}
