// Judges a tree in the clean checkout.
import type { GateResult } from "../../../schema/gates.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { gitList } from "../system/git.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { inCleanCheckout } from "./clean_checkout.ts";
import { ignoredFilesMissingIn } from "./ignored_files.ts";
import { type GateJudgement, judgeGates } from "./judge_gates.ts";
import { gatesInForce, openFailures } from "./rules/in_force.ts";
import { type GateRuns, type GateSite, type OrderOptions, runInOrder, withEarlierGates } from "./run_in_order.ts";
import type { Trial } from "./trial.ts";
import { refuseChanges } from "./unchanged_files.ts";

export interface CleanJudgement extends GateJudgement {
  passed: boolean;
  /** After a red run: the worktree's ignored files that the clean checkout lacked. */
  missing: string[];
  /** Where the gates were green, but changed these files. */
  rewritten?: string[];
  /** Why no gate could run there. It is a `SetupFailure` if the setup failed. */
  obstacle?: CliError;
}

export async function judgeInCleanCheckout(trial: Trial, earlier: GateResult[]): Promise<CleanJudgement> {
  const { work, candidate } = trial;
  const isFinish = candidate.kind === "finish";
  // What lands holds the plan file, so at the finish each gate meets it first.
  const order: OrderOptions = isFinish ? { hideFrom: [], suspicious: work.ledger.hideFrom.length > 0 } : work.ledger;
  const rewritten: string[] = [];
  let missing: string[] = [];

  // Each run starts from the tree alone, so a retry needs the earlier gates again.
  const runDue = async (site: GateSite, due: Gate[]): Promise<GateRuns> => {
    const editedBySetup = await editedFiles(site);
    const runs = await runInOrder(site, withEarlierGates(gatesInForce(work.ledger, candidate.step), due), order);
    rewritten.push(...(await editedFiles(site)).filter((path) => !editedBySetup.includes(path)));
    if ([...runs.values()].some(({ red }) => red)) missing = await ignoredFilesMissingIn(work, site.folder);
    return new Map([...runs].filter(([gate]) => due.some(({ name }) => name === gate.name)));
  };

  let judgement: GateJudgement;
  try {
    judgement = await judgeGates(trial, earlier, (due) =>
      inCleanCheckout(work, candidate.tree.hash, (site) => runDue(site, due), { exact: isFinish }),
    );
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return { results: [], ran: new Map(), passed: false, missing, obstacle: error };
  }
  await refuseChanges(trial);
  const passed = openFailures(work.ledger, candidate.step, judgement.results).length === 0;
  for (const result of isFinish ? judgement.results : []) {
    if (order.hideFrom.includes(result.name)) result.mindsPlan = true;
  }
  if (passed && rewritten.length > 0) return { ...judgement, passed: false, missing, rewritten };
  return { ...judgement, passed, missing };
}

function editedFiles({ folder }: GateSite): Promise<string[]> {
  return gitList(folder)`diff -z --name-only --no-ext-diff`;
}
