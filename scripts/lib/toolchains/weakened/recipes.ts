// Reads the targets and variables of a Makefile, a justfile or a Rakefile.
import { blocksOf, type Line, readLines } from "./sections.ts";

export type Dialect = "make" | "just" | "rake";

export interface Recipe {
  lines: Line[];
  needs: string[];
  commands: string[];
}

export interface Recipes {
  /** In the order of the file, with the default first. */
  targets: Map<string, Recipe>;
  /** Those under "" hold for every target: exports, the shell, `.IGNORE`. */
  variables: Map<string, Line[]>;
  includes: string[];
}

const ASSIGNMENT = /^\s*(export +|override +|set +|define +)?([\w.-]+) *(?:[:?+!]{0,2}=|$)/;
const GLOBAL = /^(?:SHELL|\.SHELLFLAGS|MAKEFLAGS|\.DEFAULT_GOAL|\.IGNORE|\.ONESHELL)\b/;

export function readRecipes(text: string, dialect: Dialect): Recipes {
  const recipes: Recipes = { targets: new Map(), variables: new Map(), includes: [] };
  const target = (name: string): Recipe => {
    const recipe = recipes.targets.get(name) ?? { lines: [], needs: [], commands: [] };
    recipes.targets.set(name, recipe);
    return recipe;
  };
  const assign = (name: string, line: Line): unknown =>
    recipes.variables.get(name)?.push(line) ?? recipes.variables.set(name, [line]);
  if (dialect === "rake") {
    readRake(text, target);
    return recipes;
  }

  let current: Recipe[] = [];
  let defining: string | undefined;
  for (const line of joinContinued(readLines(text))) {
    const [, keyword, variable] = ASSIGNMENT.exec(line.text) ?? [];
    if (defining) {
      assign(defining, line);
      if (line.text.trim() === "endef") defining = undefined;
    } else if ((dialect === "make" ? /^\t|^ *(?:ifn?eq|ifn?def|else|endif)\b/ : /^\s/).test(line.text)) {
      for (const recipe of current) {
        recipe.lines.push(line);
        recipe.commands.push(line.text.replace(/^[\s@+-]+/, ""));
      }
    } else if (/^-?(?:include|import) /.test(line.text)) {
      recipes.includes.push(...line.text.split(/[\s"']+/).slice(1));
    } else if (variable || GLOBAL.test(line.text)) {
      if (variable) assign(variable, line);
      if (/^(?:export|set)/.test(keyword ?? "") || GLOBAL.test(line.text)) assign("", line);
      if (keyword?.startsWith("define")) defining = variable;
      current = [];
    } else if (line.text.includes(":") && !line.text.startsWith("[")) {
      const [head = "", ...tail] = line.text.replace(/^@|^alias /, "").split(":");
      const [needs = "", ...inline] = (tail.join(" ").split("#")[0] ?? "").split(";");
      const names = head.trim().split(/\s+/);
      current = (dialect === "make" ? names : names.slice(0, 1)).filter((name) => !/^\.[A-Z]/.test(name)).map(target);
      for (const recipe of current) {
        recipe.lines.push({ ...line, text: line.text.split("#")[0] ?? "" });
        recipe.needs.push(needs);
        recipe.commands.push(...inline);
      }
    }
  }
  return recipes;
}

function readRake(text: string, target: (name: string) => Recipe): void {
  target("default");
  for (const block of blocksOf(readLines(text), /^(?:multi)?task\b|Task\.(?:new|create)\b/)) {
    const head = block[0]?.text.slice(0, 300) ?? "";
    const [, given, needs = ""] = /(?:task|new|create)[ (]+[:"']?(?!do\b)(\w+(?::\w+)*)(.*)/.exec(head) ?? [];
    const tool = /RSpec|RuboCop/.exec(head)?.[0].toLowerCase();
    const recipe = target(given ?? (tool === "rspec" ? "spec" : (tool ?? "test")));
    recipe.lines.push(...block);
    recipe.needs.push(needs.replace(/(?<!\w):|:(?!\w)|[^\w:]/g, " "));
    recipe.commands.push(tool ?? "", ...block.slice(1).map((line) => line.text));
  }
}

function joinContinued(lines: Line[]): Line[] {
  const joined: Line[] = [];
  let open = false;
  for (const { line, text } of lines) {
    const last = joined.at(-1);
    const part = text.replace(/\\$/, " ");
    if (open && last) last.text += part;
    else joined.push({ line, text: part });
    open = text.endsWith("\\");
  }
  return joined;
}

/** `text` with the values of its variables put in. Adds their names to `used`. */
export function expand(text: string, variables: Map<string, Line[]>, used: Set<string>, depth = 0): string {
  return text
    .slice(0, 10_000)
    .replace(/(?:\$[({](?:call )?|\{\{ *)([\w.-]+)(?: *\}\}|[)}])?/g, (_, name: string) => {
      const lines = variables.get(name);
      if (name === "MAKE") return "make";
      if (!lines || depth > 3) return " ";
      used.add(name);
      const value = lines.map((line) => line.text.replace(ASSIGNMENT, "").trim()).join(" ");
      return expand(value, variables, used, depth + 1);
    })
    .slice(0, 10_000);
}
