// The checks behind `doctor`, other than those of the guards. Each failure names its remedy.
import { execFileSync } from "node:child_process";
import { openReadOnly } from "../step/open_plan.ts";
import { checkoutOf } from "../system/checkout.cjs";
import { missingPackages } from "../system/packages.cjs";
import { isOnPath } from "../system/process.ts";
import { CliError, messageOf } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";

export interface Diagnosis {
  name: string;
  /** `warn`: dev-loop works without it. */
  result: "ok" | "warn" | "fail";
  detail: string;
  /** A command, where one helps. */
  remedy?: string;
}

function versionOf(program: string): string | undefined {
  try {
    return oneLine(
      execFileSync(program, ["--version"], { encoding: "utf8", stdio: "pipe", timeout: 20_000 }).split("\n")[0] ?? "",
    );
  } catch {
    return undefined;
  }
}

function atLeast(name: string, version: string | undefined, [major, minor]: [number, number]): Diagnosis {
  const [found = 0, foundMinor = 0] =
    /(\d+)\.(\d+)/
      .exec(version ?? "")
      ?.slice(1)
      .map(Number) ?? [];
  if (found > major || (found === major && foundMinor >= minor)) return { name, result: "ok", detail: version ?? "" };
  return {
    name,
    result: "fail",
    detail: `${version ?? "not found"}; install ${name} ${major}.${minor} or later, and put it on PATH`,
  };
}

function optional(name: string, use: string, remedy: string): Diagnosis {
  const version = isOnPath(name) ? versionOf(name) : undefined;
  return version
    ? { name, result: "ok", detail: version }
    : { name, result: "warn", detail: `not found, or does not start; it is for ${use}`, remedy };
}

export function toolChecks(): Diagnosis[] {
  const missing = missingPackages();
  return [
    // Hooks start the `node` on PATH, which need not be this one.
    atLeast("node", versionOf("node"), [20, 6]),
    atLeast("git", versionOf("git"), [2, 36]),
    {
      name: "packages",
      result: missing.length > 0 ? "fail" : "ok",
      detail: missing.length > 0 ? `missing: ${missing.join(", ")}` : "installed",
      remedy: "dev-loop help",
    },
    optional("claude", "`run` and headless reviews", "npm install -g @anthropic-ai/claude-code"),
    optional("codex", "plan reviews, which Claude does otherwise", "npm install -g @openai/codex"),
    optional("gh", "opening pull requests", "see https://cli.github.com"),
  ];
}

export async function ledgerCheck(): Promise<Diagnosis> {
  const checkout = checkoutOf(process.cwd());
  try {
    const work = checkout && (await openReadOnly(checkout));
    return {
      name: "ledger",
      result: "ok",
      detail: work ? `plan ${work.slug}, version ${work.ledger.version}` : "no plan runs here",
    };
  } catch (error) {
    return {
      name: "ledger",
      result: "fail",
      detail: messageOf(error),
      remedy: error instanceof CliError ? error.next : undefined,
    };
  }
}
