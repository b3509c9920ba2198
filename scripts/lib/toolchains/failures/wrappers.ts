// The lines that package managers, make and build tools print around a tool's own output.
import { isRunnerLine } from "./workspace_runs.ts";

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
