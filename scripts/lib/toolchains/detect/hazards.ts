// Why a command cannot be a gate, and what can stand in for a linter that fixes.
// Names mislead, so this judges the commands that really run.
import { basename } from "node:path";
import { known } from "../../shell/args.ts";
import { command, oneLine } from "../../system/rules/text.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { inFolder, readAll } from "./project.ts";
import { type ReadScript, SCRIPT_RUNNER, scriptsBehind } from "./scripts.ts";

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

interface Hazard {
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

function hazardOf(project: ProjectFiles, argv: string[], folder: string): Hazard | undefined {
  const shown = oneLine([basename(argv[0] ?? ""), ...argv.slice(1)].join(" "));
  const text = ` ${shown} `;
  const settings = RUFF_SETTINGS.flatMap((file) => [file, pathIn(folder, file)]);
  const ruffFixes = text.includes(" ruff ") && /^fix *= *true/m.test(readAll(project, settings));
  const hazard = (ruffFixes ? [...HAZARDS, RUFF_FIXES] : HAZARDS).find(
    ({ when, unless }) => when.every((pattern) => pattern.test(text)) && !unless?.test(text),
  );
  return hazard && { why: hazard.why, command: shown };
}

function workOf({ commands }: ReadScript): ReadScript["commands"] {
  return commands.filter(({ argv }) => !CHORES.includes(argv[0] ?? ":"));
}

const FIXERS = /^(?:eslint|oxlint|biome|prettier|stylelint|xo|standard)$/;
const FIXING_FLAG = /^(?:--(?:fix|write|apply|apply-unsafe|unsafe)|-w)$/;

/** For a line that does nothing but run linters which fix: the same calls without fixing. `exec` starts each. */
export function checkingFormOf(project: ProjectFiles, line: string, exec: string): string | undefined {
  const all = scriptsBehind(project, line).flatMap(workOf);
  const calls = all.filter(({ argv }) => !SCRIPT_RUNNER.test(argv[0]!));
  const folder = calls[0]?.folder;
  const isPlain = calls.every(
    (call) => call.folder === folder && FIXERS.test(call.argv[0]!) && known(call.argv.join()),
  );
  if (folder === undefined || !isPlain) return undefined;
  const checks = calls.map(({ argv: [program = "", ...args] }) => {
    const kept = args.filter((word) => !FIXING_FLAG.test(word));
    return `${exec} ${command(program, ...(program === "prettier" ? ["--check"] : []), ...kept)}`;
  });
  const checking = inFolder(folder, checks.join(" && "));
  return hazardBehind(project, checking) ? undefined : checking;
}
