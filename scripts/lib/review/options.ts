// The flags of `review`, and which of them go together.
import { oneOf, positive, required } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { ReportSource } from "./fill_round.ts";

export const REVIEW_FLAGS = {
  with: { type: "string" },
  timeout: { type: "string" },
  findings: { type: "string" },
  dismiss: { type: "string" },
  reason: { type: "string" },
  "dry-run": { type: "boolean" },
  branch: { type: "boolean" },
} as const;

type Flags = { [Name in keyof typeof REVIEW_FLAGS]?: Name extends "dry-run" | "branch" ? boolean : string };

const EXCLUSIVE: (keyof Flags)[][] = [
  ["with", "findings", "dismiss"],
  ["dry-run", "branch", "dismiss"],
];

interface Options {
  source: ReportSource;
  dismissal?: { key: string; reason: string };
}

export function readReviewOptions(flags: Flags, args: string[]): Options {
  for (const names of EXCLUSIVE) {
    const given = names.filter((name) => flags[name] !== undefined).map((name) => `--${name}`);
    if (given.length > 1) throw new CliError(EXIT.usage, `Cannot review: give only one of ${given.join(" and ")}`);
  }
  if (flags.branch && args.length > 0) {
    throw new CliError(EXIT.usage, "Cannot review: --branch takes no step", "dev-loop review --branch");
  }
  const source = {
    backend: flags.with === undefined ? undefined : oneOf("--with", flags.with, ["claude", "codex"]),
    timeoutMs: flags.timeout === undefined ? undefined : positive("--timeout", flags.timeout, "decimal") * 1000,
    file: flags.findings,
  };
  if (flags.dismiss === undefined) return { source };
  return { source, dismissal: { key: flags.dismiss, reason: required("--reason", flags.reason) } };
}
