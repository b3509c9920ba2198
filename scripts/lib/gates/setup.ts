// The setup command: how it runs, and what makes it due again.
import type { Settings } from "../../../schema/settings.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { gitList } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { isLockfile, isManifest } from "../toolchains/ecosystems.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import type { GateRun } from "./run_command.ts";

const MIN_TIMEOUT_SECONDS = 1800;

export type SetupSettings = Pick<Settings, "setup" | "gateTimeout">;

export function setupGate({ setup, gateTimeout }: SetupSettings): Gate | undefined {
  if (!setup) return undefined;
  return { name: "setup", command: setup, timeout: Math.max(gateTimeout, MIN_TIMEOUT_SECONDS), partial: true };
}

export function saysWhatToInstall(path: string): boolean {
  return isManifest(path) || isLockfile(path);
}

/** Differs whenever the command, a manifest or a lockfile does. */
export async function setupKey(root: string, treeish: string, { setup }: SetupSettings): Promise<string> {
  const entries = setup ? await gitList(root)`ls-tree -r -z --full-tree ${treeish}` : [];
  return hash([setup, entries.filter((entry) => saysWhatToInstall(entry.slice(entry.indexOf("\t") + 1)))]);
}

export class SetupFailure extends CliError {
  /** What the command printed. */
  readonly output: string;

  constructor({ command }: Gate, { why, output }: NonNullable<GateRun["red"]>) {
    const excerpt = failureExcerpt(output).map((line) => `\n  ${line}`);
    super(EXIT.person, `Cannot set up the checkout: the setup command failed (${why}): ${command}${excerpt.join("")}`);
    this.output = output;
  }
}
