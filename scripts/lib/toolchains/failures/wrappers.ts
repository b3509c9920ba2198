// The lines that package managers, make and build tools print around a tool's own output.

/** npm opening a script. */
export const SCRIPT_START = /^> (?:@?[^\s@]+@\S* )[\w:.-]+(?: \S.*)?$/;

/** A wrapper saying that the command above it failed. */
export const WRAPPER_FAILED =
  /^(?:npm (?:error|ERR!)(?: |$)|\s?\[?ELIFECYCLE\b|error Command failed with |error: script "|g?make(?:\[\d+\])?: \*\*\* \[)/;

/** Lines that report no failure. */
const NOISE = [
  /^[>$] |^npm (?:warn|WARN|notice)\b|^yarn run v|^info Visit |^Done in |^g?make(?:\[\d+\])?: (?:Entering|Leaving) /,
  /^\(node:\d+\) (?:\[\w+\] )?\w*Warning: |^\(Use `node --trace-/,
  /^ +(?:Compiling|Checking|Finished|Running|Doc-tests|Downloading|Downloaded|Updating|Locking|Adding|Blocking) /,
  /^warning: |^error: \d+ targets? failed:$|^ {4}`-.*`$|^go: downloading |^# \S+$/,
  /^Checking formatting|^All matched files use Prettier|^All checks passed!$|^Success: no issues found/,
  /^\d+ files? already formatted$/,
  // A coverage table.
  /^-+\|[-|]+$|^ % Coverage report from |^[^|]+\| +(?:% Stmts|[\d.]+) \|/,
];

export function isNoise(line: string): boolean {
  return line === "" || isRunnerLine(line) || NOISE.some((pattern) => pattern.test(line));
}

/** Whether a command asks a runner to stop at a failure. Mocha and `go test` do so without saying it. */
export function stopsEarly(command: string): boolean {
  const words = new Set(command.split(/\s+/).map((word) => word.replace(/=true$/, "")));
  return (
    words.has("-failfast") ||
    words.has("--failfast") ||
    (/\bmocha\b/.test(command) && (words.has("--bail") || words.has("-b")))
  );
}

// Below: the output of `pnpm -r` and turbo, which run packages side by side and put a label before each line.

export interface PackageRun {
  /** Such as "packages/a test" or "@shop/a:test". */
  label: string;
  /** Without the label. */
  lines: string[];
  /** The runner said so. */
  hasFailed: boolean;
}

interface WorkspaceOutput {
  /** The runner's own lines up to the packages' first, and whatever ran before it. */
  before: string[];
  packages: PackageRun[];
  after: string[];
}

/** pnpm's `packages/a test: text`, or turbo's `@shop/a:test: text`. */
const LABELLED = /^(?<label>[^\s:]+ [\w:.-]+?|[^\s:]+:[a-z][\w:.-]*?):(?: (?<text>.*))?$/i;
const PNPM_START = /^(?<label>[^\s:]+ [\w:.-]+)\$ /;
const TURBO_START = /^(?<label>\S+): cache (?:miss|hit|bypass)\b/;
const TURBO_FAILED = /^(?<name>[^\s#]+)#(?<task>\S+): +(?:ERROR|WARNING):? +command /;
/** What the runner itself prints behind a label. */
const RUNNER_NOTE = /^(?:Done$|Failed$|cache (?:miss|hit|bypass)\b|(?:ERROR|WARNING): command finished with error)/;

/** `holdsResults` tells a package's lines from a program's own log, such as `app:db: connected`, where no start was seen. */
export function untangle(lines: string[], holdsResults: (lines: string[]) => boolean): WorkspaceOutput {
  const runs = new Map<string, PackageRun>();
  const labels = lines.map((line) => {
    const { label, text = "" } = LABELLED.exec(line)?.groups ?? {};
    if (label === undefined) return undefined;
    if (!runs.has(label)) runs.set(label, { label, lines: [], hasFailed: false });
    const run = runs.get(label)!;
    if (!RUNNER_NOTE.test(text)) run.lines.push(text);
    run.hasFailed ||= /^(?:Failed$|ERROR: command finished)/.test(text);
    return label;
  });
  for (const line of lines) {
    const { name, task } = TURBO_FAILED.exec(line)?.groups ?? {};
    const run = name && runs.get(`${name}:${task}`);
    if (run) run.hasFailed = true;
  }

  const started = new Set(lines.map((line) => (PNPM_START.exec(line) ?? TURBO_START.exec(line))?.groups?.label));
  const isPackage = ({ label, lines }: PackageRun): boolean =>
    started.has(label) || (/[/:]/.test(label) && lines.length > 2 && holdsResults(lines));
  const packages = [...runs.values()].filter(isPackage);
  const packageLabels = new Set<string | undefined>(packages.map(({ label }) => label));
  const firstAt = packages.length > 0 ? labels.findIndex((label) => packageLabels.has(label)) : lines.length;
  return {
    before: lines.slice(0, firstAt),
    packages: packages.sort((a, b) => a.label.localeCompare(b.label)),
    after: lines.filter((_, at) => at > firstAt && !packageLabels.has(labels[at])),
  };
}

const RUNNER_LINES = [
  PNPM_START,
  /^Scope: (?:all )?\d+ |^\s(?:WARN|ERR_PNPM_RECURSIVE_\w+)\b|^Summary: \d+ fails?, |^Exit status \d+$/,
  /^\sERROR\s+\S+ [\w:.-]+: `|^(?:\.|\S*\/\S+):$/,
  TURBO_FAILED,
  /^ *• (?:Packages in scope|Running |Remote caching|turbo )|^turbo \d|^ (?:WARNING {2}|ERROR {2}run failed: )/,
  /^(?: Tasks|Cached| {2}Time|Failed): {4}/,
];

/** One of the lines that pnpm and turbo print around the packages' own. */
function isRunnerLine(line: string): boolean {
  return RUNNER_LINES.some((pattern) => pattern.test(line));
}

/** Why some package may be red unseen. `redRuns` is the number of packages whose failures were read. */
export function unseenPackages(lines: string[], redRuns: number): string | undefined {
  const numberIn = (pattern: RegExp): number =>
    Number(pattern.exec(lines.findLast((line) => pattern.test(line)) ?? "")?.[1]);

  if (lines.some((line) => line.includes("ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL"))) {
    const ended = new Set(
      lines.filter((line) => /^\S+ (?!pre|post)\S+: (?:Done|Failed)$/.test(line)).map((line) => line.split(" ")[0]),
    );
    if (!(ended.size >= numberIn(/^Scope: (?:all )?(\d+)/))) {
      return "pnpm stopped at the first red package; add --no-bail";
    }
  }
  if (redRuns < numberIn(/^Summary: (\d+) fails?, /)) {
    return "a package failed, and no failure could be read from its output";
  }

  const failedTasks = lines.findLast((line) => line.startsWith("Failed:    "))?.split(", ").length;
  if (failedTasks === undefined || lines.some((line) => line.endsWith("but continuing..."))) return undefined;
  const expected = Math.max(numberIn(/^ Tasks: .* (\d+) total/), numberIn(/• Running .* in (\d+) package/) || 0);
  const ended = numberIn(/^ Tasks: +(\d+) successful/) + failedTasks;
  return ended >= expected ? undefined : "turbo stopped at the first red task; add --continue";
}
