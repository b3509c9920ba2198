// Why a command cannot be a gate, or would mislead as one. Names mislead, so this judges the commands that really run.
import { basename } from "node:path";
import { clip, oneLine } from "../../system/rules/text.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { readAll } from "./project.ts";
import { type ReadScript, scriptsBehind } from "./scripts.ts";

const WATCHES = "never exits";
const FIXES = "rewrites files";
const NPM_PLACEHOLDER = 'no test specified" && exit 1';
const CHECKS = / (?:--check\S*|--list-different|--diff|--dry-run|--verify-no-changes) /;

/** A command, as its words between single spaces, has the hazard if it matches all of `when` and not `unless`. */
const HAZARDS: { why: string; when: RegExp[]; unless?: RegExp }[] = [
  { why: WATCHES, when: [/ --watch(?:All|-all)?(?:=(?!false)\S*)? (?!false )| --(?:looponfail|continuous) /] },
  { why: WATCHES, when: [/ (?:watch|cargo-watch|nodemon|watchexec|entr|ptw|bacon|cypress open) /] },
  { why: WATCHES, when: [/ (?:tsc|vue-tsc|mocha|ava|vitest|rollup|webpack) /, / -w /] },
  { why: WATCHES, when: [/ (?:vitest|playwright) /, / (?:dev|--ui) /] },
  { why: WATCHES, when: [/ (?:ng test|karma start) /], unless: / --(?:no-watch|watch[= ]false|single-run)/ },
  { why: FIXES, when: [/ --(?:fix|fix-only|write|apply|apply-unsafe|auto-?correct\S*|in-place)(?:=true)? /] },
  { why: FIXES, when: [/ (?:prettier|gofmt|gofumpt|goimports|shfmt) /, / -[ls]?w /] },
  { why: FIXES, when: [/ (?:jest|vitest|ava|playwright) /, / (?:-u|--update|--update-?[sS]napshots?) /] },
  { why: FIXES, when: [/ rubocop /, / -[aAx] /] },
  {
    why: FIXES,
    when: [/ (?:oxfmt|black|isort|(?:cargo|deno|dprint|go) fmt|(?:ruff|mix|dotnet) format) /],
    unless: CHECKS,
  },
  { why: FIXES, when: [/ (?:pre-commit run|lint-staged|go get|go mod tidy|gts fix|spotless:?[aA]pply) /] },
  {
    why: "publishes",
    when: [/ (?:publish|(?:site-)?deploy|upload|semantic-release|release-it|release:\w+) /],
    unless: CHECKS,
  },
  { why: "publishes", when: [/ (?:git (?:push|commit)|docker push|--push|codecov|coveralls(?:\.github)?) /] },
  { why: "may run nothing", when: [/ (?:nx affected\S*|--affected|--onlyChanged|--changed|--since\S*) /] },
];
const RUFF_SETTINGS = ["pyproject.toml", "ruff.toml", ".ruff.toml"];
const RUFF_FIXES = { why: FIXES, when: [/ ruff /], unless: / (?:--no-fix|format|--diff) / };

/** Their arguments are text or paths, not commands. */
const CHORES = ": . cd cp echo exit export false info mkdir printf pushd rimraf rm set source true".split(" ");

export interface Hazard {
  /** Such as "rewrites files". */
  why: string;
  /** The command that does so. */
  command: string;
}

/** What keeps `line` from being a gate, in itself or in anything behind it. */
export function hazardBehind(project: ProjectFiles, line: string): Hazard | undefined {
  const scripts = scriptsBehind(project, line);
  const behind = scripts.slice(1);
  const placeholder = behind.every((script) => workOf(script).length === 0)
    ? behind[0]
    : behind.find((script) => script.line.includes(NPM_PLACEHOLDER));
  if (placeholder) return { why: "is a placeholder", command: oneLine(placeholder.line) };
  return scripts
    .flatMap(workOf)
    .map(({ argv, folder }) => hazardOf(project, argv, folder))
    .find(Boolean);
}

export function hazardOf(project: ProjectFiles, argv: string[], folder = "."): Hazard | undefined {
  const command = oneLine([basename(argv[0] ?? ""), ...argv.slice(1)].join(" "));
  const text = ` ${command} `;
  const settings = RUFF_SETTINGS.flatMap((file) => [file, pathIn(folder, file)]);
  const ruffFixes = text.includes(" ruff ") && /^fix *= *true/m.test(readAll(project, settings));
  const hazard = (ruffFixes ? [...HAZARDS, RUFF_FIXES] : HAZARDS).find(
    ({ when, unless }) => when.every((pattern) => pattern.test(text)) && !unless?.test(text),
  );
  return hazard && { why: hazard.why, command };
}

function workOf({ commands }: ReadScript): ReadScript["commands"] {
  return commands.filter(({ argv }) => !CHORES.includes(argv[0] ?? ":"));
}

/** Only for a chain whose parts could be given as gates: none in a workspace's packages, or inside a file. */
export function chainWarnings(project: ProjectFiles, gates: Record<string, string>): string[] {
  return Object.entries(gates).flatMap(([gate, line]) => {
    const scripts = scriptsBehind(project, line);
    const home = scripts[0]?.commands.at(-1)?.folder;
    const chain = scripts.find((script) => (script.name === "" || script.folder === home) && isChain(script));
    if (!chain) return [];
    const where = chain.name && ` in "${oneLine(chain.name)}"`;
    const shown = clip(oneLine(chain.line), 100);
    const remedy = "Give each its own --gate.";
    return `Gate ${gate} chains commands${where} (\`${shown}\`), so an early failure hides the rest. ${remedy}`;
  });
}

/** Preparations such as `cd` do not count. */
function isChain(script: ReadScript): boolean {
  const runsInTurn = /^(?:run-s|npm-run-all)(?: [^-\s]\S*){2,}$/.test(script.line);
  return runsInTurn || (/^[^|\n]*&&[^|\n]*$/.test(script.line) && workOf(script).length > 1);
}
