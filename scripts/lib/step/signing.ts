// Runs a git command that makes a commit. A signer that fails or waits is named, and gets a time limit of its own.
import { join } from "node:path";
import type { OpenPlan } from "../ledger/store.ts";
import { readIfExists, withTemporaryFolder } from "../system/files.ts";
import { type CommandOptions, type CommandResult, type Template, tryGit } from "../system/git.ts";
import type { WaitLimit } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";

/** Long enough to type a passphrase or touch a key. */
const SIGNER_SECONDS = 60;
/** Git's words when it cannot sign, with gpg, gpgsm or ssh-keygen. */
const SIGNING_FAILED = /^fatal: (?:failed to write commit object|either user\.signingkey)|gpg failed to sign/m;
/** In git's trace, the start of gpg or gpgsm (`-bsau`) or of ssh-keygen (`-Y sign`). */
const SIGNER_START = /child_start\[(\d+)\].* (?:-bsau|-Y sign) /g;
/** Signs a commit that nothing refers to. In a terminal, that lets the signer ask for its passphrase. */
const TRY_SIGNING = "git commit-tree -S -m test 'HEAD^{tree}'";

export async function signsCommits(root: string): Promise<boolean> {
  return (await tryGit(root)`config --type=bool commit.gpgSign`).stdout.trim() === "true";
}

/** As `tryGit`, for `commit` and `commit-tree -S`. Trouble with the signer stops the verb, since only a person can mend it. */
export function signingGit({ root, ledger }: OpenPlan, options: CommandOptions = {}): Template<CommandResult> {
  return async (text, ...values) => {
    if (!(await signsCommits(root))) return tryGit(root, options)(text, ...values);
    return withTemporaryFolder(async (folder) => {
      // The user's hooks run in the same command, and may take their time. The trace tells whose turn it is.
      const trace = join(folder, "trace");
      const isWaiting = (): boolean => signerState(trace) === "running";
      const limit = { ...signerLimit(ledger.gateTimeout), isWaiting };
      const env = { ...options.env, GIT_TRACE2: trace };
      const result = await tryGit(root, { ...options, env, limit })(text, ...values);
      const signerFailed = signerState(trace) === "failed" || SIGNING_FAILED.test(result.stderr);
      if (result.ok || !(result.timedOut || signerFailed)) return result;
      throw new CliError(EXIT.person, `Cannot commit: ${signerTrouble(result)}`, TRY_SIGNING);
    });
  };
}

function signerState(traceFile: string): "running" | "failed" | "idle" {
  const trace = readIfExists(traceFile) ?? "";
  const start = [...trace.matchAll(SIGNER_START)].at(-1);
  if (!start) return "idle";
  const exit = new RegExp(`child_exit\\[${start[1]}\\] pid:\\S+ code:(\\S+)`).exec(trace.slice(start.index));
  if (!exit) return "running";
  return exit[1] === "0" ? "idle" : "failed";
}

/** Tries the signer ahead of any work. Undefined where commits are not signed, or signing works. */
export async function signingProblem(root: string, gateTimeout: number): Promise<string | undefined> {
  if (!(await signsCommits(root))) return undefined;
  const result = await tryGit(root, { limit: signerLimit(gateTimeout) })`commit-tree -S -m test 'HEAD^{tree}'`;
  return result.ok ? undefined : `${signerTrouble(result)} \`${TRY_SIGNING}\` tries it.`;
}

function signerLimit(gateTimeout: number): WaitLimit {
  return { waitingFor: "the signer", seconds: Math.min(gateTimeout, SIGNER_SECONDS) };
}

function signerTrouble({ timedOut, stderr }: CommandResult): string {
  const what = timedOut ? "did not answer; it may be asking for a passphrase" : "failed";
  const lastWords = oneLine(stderr.trim().split("\n").slice(-6).join(" "));
  return `signing is on (commit.gpgSign), and the signer ${what}. Git says: ${lastWords}\nA person unlocks or mends the signing key, in a terminal.`;
}
