// The decisions that accept shell commands, and which commands those would be.
import { planLocationOf, requireCheckout } from "../../scripts/lib/ledger/paths.ts";
import { committedPlans } from "../../scripts/lib/recover/from_commits.ts";
import { valuesOf } from "../../scripts/lib/shell/args.ts";
import { openReadOnly } from "../../scripts/lib/step/open_plan.ts";
import { commandLines } from "../../scripts/lib/step/trust.ts";
import { commandsToRerun } from "../../scripts/lib/verify/rerun_settings.ts";
import { askVerb, flagValue, type Request, section } from "./request.ts";

/** No command may hide behind "and 3 more". */
const ALL = Infinity;

interface Proposal {
  gates: Record<string, string>;
  setup: string | null;
}

export async function ofTrusting({ cwd, args }: Request): Promise<string[]> {
  const checkout = requireCheckout(cwd);
  const wanted = args.operands[0] ?? planLocationOf(checkout)?.slug;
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
  const givenGates = valuesOf(request.args, "--gate").map((gate) => gate.replace("=", ": "));
  const proposal = givenGates.length > 0 ? undefined : await askVerb<Proposal>(request.cwd, ["detect"]);
  const gates = proposal ? Object.entries(proposal.gates).map(([name, line]) => `${name}: ${line}`) : givenGates;
  const setup = flagValue(request, "--setup") ?? proposal?.setup;
  const commands = [...gates.map((gate) => `gate ${gate}`), ...(setup ? [`setup: ${setup}`] : [])];
  return section("It writes these to .dev-loop.yml, and every later plan will run them", commands, ALL);
}
