// The decisions that accept shell commands, and which commands those would be.
import { WrittenSettings } from "../../schema/settings.ts";
import { planLocationOf, requireCheckout } from "../../scripts/lib/ledger/paths.ts";
import { committedPlans } from "../../scripts/lib/recover/from_commits.ts";
import { commandLines } from "../../scripts/lib/step/consent.ts";
import { openReadOnly } from "../../scripts/lib/step/open_plan.ts";
import type { Proposal } from "../../scripts/lib/toolchains/detect/propose.ts";
import { describeSettings, notYetSaved } from "../../scripts/lib/toolchains/detect/saved_settings.ts";
import { commandsToRerun } from "../../scripts/lib/verify/rerun_settings.ts";
import { askVerb, flagValue, type Request, section } from "./request.ts";

/** No command may hide behind "and 3 more". */
const ALL = Infinity;

/** The JSON answer of `detect`. */
interface Detected extends Proposal {
  worktreeDir: string | null;
  settings: WrittenSettings | null;
}

export async function ofTrusting(request: Request): Promise<string[]> {
  const checkout = requireCheckout(request.cwd);
  const wanted = request.args.operands[0] ?? flagValue(request, "--slug") ?? planLocationOf(checkout)?.slug;
  // A ledger file may have come with the clone, too.
  const copied = wanted === undefined ? await openReadOnly(checkout) : undefined;
  const lines = (copied ? [copied] : await committedPlans(checkout))
    .filter(({ ledger }) => wanted === undefined || ledger.slug === wanted)
    .flatMap(({ ledger }) => section(`Plan ${ledger.slug} may then run these here`, commandLines(ledger), ALL));
  return lines.length > 0
    ? lines
    : ["No commands were found. `dev-loop resume`, without --trust, shows any that wait."];
}

export async function ofRerunning(request: Request): Promise<string[]> {
  const [range] = request.args.operands;
  const commands = await commandsToRerun(requireCheckout(request.cwd), range, flagValue(request, "--base"));
  if (commands.length === 0) return ["These commits name no command to run."];
  return section("It runs these here, on the code of each commit", commands, ALL);
}

export async function ofSaving(request: Request): Promise<string[]> {
  const given = request.args.flags.filter(({ name }) => ["--gate", "--setup", "--worktree-dir"].includes(name));
  const asGiven = given.map(({ name, value }) =>
    name === "--gate" ? `gate ${value.replace("=", ": ")}` : `${name.slice(2)}: ${value}`,
  );
  const lines = given.length > 0 ? asGiven : await proposedLines(request.cwd);
  return section("It writes these to .dev-loop.yml, for every later plan to run", lines, ALL);
}

/** What `detect` proposes and the file lacks. */
async function proposedLines(cwd: string): Promise<string[]> {
  const { settings, ...proposal } = await askVerb<Detected>(cwd, ["detect"]);
  return describeSettings(notYetSaved(settings ?? undefined, proposal)).map((line) => line.trim());
}
