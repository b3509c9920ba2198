// Evaluates a tree: runs the gates that are due, then walks the table of checks. `checkpoint.ts` prints and stores it.
import type { GateEvidence, GateResult } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import type { Probe } from "../../../schema/probes.ts";
import { fingerprintOf, freshGates } from "../ledger/rules/evidence.ts";
import { refusalUntil } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import type { Candidate } from "./checks/check.ts";
import { runChecks } from "./checks/table.ts";
import { newIgnoredFiles } from "./ignored_files.ts";
import type { GateJudgement } from "./judge_gates.ts";
import { type CleanJudgement, judgeInCleanCheckout } from "./judge_in_clean.ts";
import { judgeInWorktree } from "./judge_in_worktree.ts";
import { openFailures } from "./rules/in_force.ts";
import type { Trial } from "./trial.ts";

export interface EvaluationOptions {
  /** The command that runs this again. */
  retryCommand: string;
  /** Run every gate, even one that has passed on this tree. */
  fresh?: boolean;
}

export interface Evaluation {
  /** Its `tree` differs from the candidate's if the setup has brought a lockfile up to date. */
  evidence: GateEvidence;
  ran: GateJudgement["ran"];
  notes: string[];
  probes?: Probe[];
  /** A copy of the ledger with what was learned: late baselines, and which gates mind or rewrite which files. */
  learned: Ledger;
  /** Stores what the checks want remembered. */
  storeForChecks: (ledger: Ledger) => void;
}

/** The results that count, and how it went in the clean checkout if the gates ran there. */
type Verdict = GateJudgement & { clean?: CleanJudgement };

export async function evaluate(work: OpenPlan, candidate: Candidate, options: EvaluationOptions): Promise<Evaluation> {
  const { unhashable } = candidate.tree;
  if (unhashable) throw refusalUntil("run the gates", unhashable);
  const ledger = structuredClone(work.ledger);
  const trial: Trial = { ...options, work: { ...work, ledger }, candidate: { ...candidate }, notes: [] };
  const earlier = earlierEvidence(ledger, candidate, options);
  const newIgnored = candidate.kind === "step" ? await newIgnoredFiles(work, candidate) : [];

  const verdict = await (candidate.kind === "finish" ? cleanFirst : worktreeFirst)(trial, earlier, newIgnored);
  const { results, ran, clean } = verdict;
  const checked = await runChecks({ ...trial.candidate, work: trial.work, results, clean, newIgnored });
  const { probes, store: storeForChecks, ...found } = checked;
  const { kind, from, step, tree } = trial.candidate;
  const evidence: GateEvidence = {
    fingerprint: fingerprintOf(ledger, tree.hash, step),
    tree: tree.hash,
    kind,
    from,
    parents: kind === "merge" ? `${ledger.head} ${ledger.merging?.commit}` : undefined,
    setup: ledger.setup,
    clean: clean && (clean.passed ? "passed" : "failed"),
    results,
    ...found,
  };
  return { evidence, ran, notes: trial.notes, probes, learned: ledger, storeForChecks };
}

/** Evidence on the same files counts only for the same kind of candidate, against the same commit, under the same setup. */
function earlierEvidence(ledger: Ledger, candidate: Candidate, { fresh }: EvaluationOptions): GateEvidence | undefined {
  const evidence = freshGates(ledger, candidate.tree.hash, candidate.step);
  if (!evidence) return undefined;
  // Version 0.1.0 recorded none of the three. A step's fingerprint stands for the first two.
  const isSameCandidate = candidate.step || (evidence.kind === candidate.kind && evidence.from === candidate.from);
  const hasSameSetup = evidence.setup === undefined || evidence.setup === ledger.setup;
  if (!isSameCandidate || !hasSameSetup) return undefined;
  return fresh ? { ...evidence, results: failuresIn(evidence.results) } : evidence;
}

function failuresIn(results: GateResult[]): GateResult[] {
  return results.filter(({ outcome }) => outcome === "failed");
}

/** What is about to land must pass in the clean checkout. The worktree only helps to tell why it does not. */
async function cleanFirst(trial: Trial, earlier: GateEvidence | undefined): Promise<Verdict> {
  const results = earlier?.results ?? [];
  const clean = await judgeInCleanCheckout(trial, earlier?.clean === "passed" ? results : failuresIn(results));
  if (clean.passed) return { ...clean, clean };
  return { ...(await judgeInWorktree(trial, earlier?.clean === "failed" ? results : [])), clean };
}

/** The clean checkout has a say too where a pass in the worktree may rest on a file that the commit lacks. */
async function worktreeFirst(trial: Trial, earlier: GateEvidence | undefined, newIgnored: string[]): Promise<Verdict> {
  const judgement = await judgeInWorktree(trial, earlier?.results ?? []);
  // Deleting the ignored file leaves the fingerprint as it is, and must not turn the old pass into a good one.
  const isInDoubt = newIgnored.length > 0 || earlier?.clean !== undefined;
  if (!isInDoubt || openFailures(trial.work.ledger, trial.candidate.step, judgement.results).length > 0) {
    return judgement;
  }
  const passedThere = earlier?.clean === "passed" && judgement.ran.size === 0;
  return { ...judgement, clean: await judgeInCleanCheckout(trial, passedThere ? judgement.results : []) };
}
