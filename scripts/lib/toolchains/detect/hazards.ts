// Why a command cannot be a gate. Names mislead, so this judges the commands that really run.
import { basename } from "node:path";
import { clip, oneLine } from "../../system/rules/text.ts";
import { follow } from "../follow/follow.ts";
import type { FollowedScript } from "../follow/trail.ts";
import { type ProjectOnDisk, readAll } from "./project.ts";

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

export function isChore([program = ":"]: string[]): boolean {
  return CHORES.includes(program);
}

/** Such as "rewrites files (`eslint --fix .`)". */
export function hazardOf(project: ProjectOnDisk, argv: string[]): string | undefined {
  if (isChore(argv)) return undefined;
  const text = ` ${oneLine([basename(argv[0] ?? ""), ...argv.slice(1)].join(" "))} `;
  const ruffFixes = text.includes(" ruff ") && /^fix *= *true/m.test(readAll(project, RUFF_SETTINGS));
  const hazard = (ruffFixes ? [...HAZARDS, RUFF_FIXES] : HAZARDS).find(
    ({ when, unless }) => when.every((pattern) => pattern.test(text)) && !unless?.test(text),
  );
  return hazard && `${hazard.why} (\`${clip(text.trim(), 80)}\`)`;
}

/** Why `line` cannot be a gate, if it or anything behind it has a hazard. */
export function whyNotAGate(project: ProjectOnDisk, line: string): string | undefined {
  const { scripts } = follow(project, line);
  if (scripts.some(({ lines }) => lines.some((text) => text.includes(NPM_PLACEHOLDER)))) {
    return "runs npm's placeholder, which always fails";
  }
  const behind = scripts.slice(1);
  const doesNothing = ({ kind, invocations }: FollowedScript): boolean =>
    kind !== "file" && invocations.every(({ argv }) => isChore(argv));
  if (behind.length > 0 && behind.every(doesNothing)) return "is a placeholder that checks nothing";
  const invocations = scripts.filter(alwaysRuns).flatMap((script) => script.invocations);
  return invocations.map(({ argv }) => hazardOf(project, argv)).find(Boolean);
}

/** One script file often serves several purposes, and publishes or fixes only in a branch that a gate does not take. */
function alwaysRuns({ kind, lines }: FollowedScript): boolean {
  return kind !== "file" || !lines.some((text) => /^\s*(?:if|case) /m.test(text));
}
