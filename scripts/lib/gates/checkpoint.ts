// The checkpoint that every commit passes: has the gates judged, walks the table of checks, says how it went, and stores
// the evidence.
import type { GateEvidence, GateResult } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { acceptHead } from "../ledger/rules/baseline.ts";
import { doubtNotice, openDoubts, raiseDoubt, settleDoubts } from "../ledger/rules/doubts.ts";
import { fingerprintOf, freshGates, openObjections } from "../ledger/rules/evidence.ts";
import {
  gateKey,
  isAboutGate,
  isWaived,
  objectionLines,
  outcomeText,
  waiveCommand,
} from "../ledger/rules/objections.ts";
import { type Gate, gatesOf, lastingChecks, STEP_CHECK } from "../ledger/rules/settings.ts";
import { refusalUntil } from "../ledger/rules/snapshot.ts";
import { evidenceOf } from "../ledger/rules/steps.ts";
import { confirmRebasedSteps } from "../ledger/rules/transitions.ts";
import { update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { clip } from "../system/rules/text.ts";
import type { Candidate, CheckOutput } from "./checks/check.ts";
import { flakyGates, runChecks } from "./checks/table.ts";
import { pointEnvironmentBack } from "./clean/checkout.ts";
import { acceptIgnoredFiles, includedFiles, newIgnoredFiles } from "./ignored_files.ts";
import { judgeAtSites } from "./judge_at_sites.ts";
import { SETUP } from "./setup.ts";
import { hiddenGateNote } from "./site.ts";

/** A first failure is there to be mended. Only a later one brings the news that a person can waive it. */
export const RED_RUNS_BEFORE_WAIVER = 2;

/** The evidence's `tree` differs from the candidate's if the setup has brought a lockfile up to date. */
export async function checkpoint(asked: Candidate): Promise<GateEvidence> {
  const { work, kind, step, from } = asked;
  if (asked.tree.unhashable) throw refusalUntil("run the gates", asked.tree.unhashable);
  const previous = step ? step.evidence?.gates : work.ledger.checked;
  const ledger = structuredClone(work.ledger);
  const candidate = { ...asked, work: { ...work, ledger } };
  // A step whose Check was waived never passed it.
  const checked = ledger.steps.filter((done) => done.status === "done" && !isWaived(ledger, done, gateKey(STEP_CHECK)));
  const lasting = kind === "finish" ? lastingChecks(checked, ledger) : [];
  // Nobody has noted what a one-off's checkout held before it.
  const newIgnored = step && !ledger.oneOff ? await newIgnoredFiles(work) : [];
  const included = await includedFiles(work, work.root, work.root);
  const beside = hash([newIgnored, included, lasting.map(({ command }) => command)]);

  const isAccepted = (id: number): boolean => isWaived(ledger, undefined, `check:${id}`);
  const gates = [...gatesOf(ledger, step), ...lasting.filter(({ ofSteps }) => !ofSteps?.every(isAccepted))];
  const judged = await judgeAtSites(candidate, gates, earlierEvidence(candidate, beside), newIgnored);
  if (!ledger.oneOff) await acceptIgnoredFiles(work, newIgnored);
  const results = judged.results.filter(({ name }) => !lasting.some((check) => check.name === name));
  const checks = judged.results.filter((result) => !results.includes(result));
  const outputs = [
    judged.found ?? {},
    failedChecks(lasting, checks),
    ...(await runChecks({ ...candidate, results, newIgnored })),
  ];
  // After the finish, the next use of the worktree does this, or the plan's closing.
  if (kind !== "finish" && !isWaived(ledger, step, gateKey(SETUP))) await pointEnvironmentBack(candidate.work);

  const tree = candidate.tree.hash;
  const evidence: GateEvidence = {
    fingerprint: fingerprintOf(ledger, tree, step),
    tree,
    kind,
    from,
    beside,
    parents: kind === "merge" ? `${ledger.head} ${ledger.merging?.commit}` : undefined,
    setup: ledger.setup,
    clean: judged.clean,
    results,
    checks: checks.length > 0 ? checks : undefined,
    objections: outputs.flatMap(({ objections = [] }) => objections),
    remarks: outputs.flatMap(({ remarks = [] }) => remarks),
    warnings: outputs.flatMap(({ warnings = [] }) => warnings),
    redRuns: judged.failed.length > 0 ? (previous?.redRuns ?? 0) + 1 : undefined,
  };

  say(...ledger.hideFrom.filter((name) => !work.ledger.hideFrom.includes(name)).map(hiddenGateNote));
  say(...judged.results.flatMap((result) => resultLines(candidate, result, judged.excerpts.get(result.name))));
  if (judged.clean === "passed" && results.some(({ outcome }) => outcome !== "skipped")) {
    say(kind === "finish" ? "The gates ran in a clean checkout." : "The gates pass in a clean checkout too.");
  }
  const news = evidence.warnings?.filter((warning) => !previous?.warnings?.includes(warning)) ?? [];
  say(...news.map((warning) => `Warning: ${warning}`));

  const known = openDoubts(work.ledger).map(({ key }) => key);
  await update(work, (stored) => store(stored, candidate, evidence, outputs));
  // Where they stop the verb, it names them in its own words.
  if (kind !== "finish" && !ledger.oneOff) {
    say(...doubtNotice(openDoubts(work.ledger).filter(({ key }) => !known.includes(key))));
  }
  return evidence;
}

/** Evidence on the same files counts only for the same kind of candidate, against the same commit, in the same conditions. */
function earlierEvidence({ work, kind, from, tree, step }: Candidate, beside: string): GateEvidence | undefined {
  const evidence = freshGates(work.ledger, tree.hash, step);
  if (!evidence) return undefined;
  // Older releases recorded less. A step's fingerprint stands for it, and anything else is judged again.
  if (evidence.beside === undefined) return step && evidence.clean === undefined ? evidence : undefined;
  const isSame = evidence.kind === kind && evidence.from === from && evidence.setup === work.ledger.setup;
  if (!isSame || evidence.beside !== beside) return undefined;
  return { ...evidence, results: [...evidence.results, ...(evidence.checks ?? [])] };
}

/** A later step may have outdated a Check on purpose, so one that fails is a doubt, and no objection. */
function failedChecks(lasting: Gate[], results: GateResult[]): CheckOutput {
  const judged = results.filter(({ outcome }) => outcome !== "skipped");
  const idsOf = ({ name }: GateResult): number[] => lasting.find((check) => check.name === name)?.ofSteps ?? [];
  const doubts = judged
    .filter(({ outcome }) => outcome === "failed")
    .flatMap((result) =>
      idsOf(result).map((id) => ({
        key: `check:${id}`,
        message: `step ${id}'s Check fails on what would land: ${result.command}`,
        details: [`Log: ${result.logs.at(-1)}`],
      })),
    );
  const flaky = flakyGates({ results: judged }).doubts ?? [];
  return { doubts: [...doubts, ...flaky], settled: judged.flatMap(idsOf).map((id) => `check:${id}`) };
}

/** `excerpt` is absent for a result that this call did not run. */
function resultLines({ work, step }: Candidate, result: GateResult, excerpt: string[] | undefined): string[] {
  const { name, outcome, why, seconds, logs } = result;
  if (outcome === "skipped") return [`${name}: not run${isWaived(work.ledger, step, gateKey(name)) ? ", waived" : ""}`];
  const time = excerpt ? `(${seconds.toFixed(1)} s)` : "(reused: nothing changed)";
  if (outcome === "flaky") {
    return [`${name}: flaky: it failed, then passed on the same files ${time}. Logs: ${logs.join(", ")}`];
  }
  if (outcome !== "failed") return [`${name}: ${outcomeText(result)} ${time}`];
  if (!excerpt) return [`${name}: failed when it last ran`];
  return [`${name}: FAILED, ${why} ${time}. Log: ${logs.at(-1)}`, ...excerpt.map((line) => `  ${clip(line, 240)}`)];
}

function store(ledger: Ledger, { work, kind, step }: Candidate, evidence: GateEvidence, outputs: CheckOutput[]): void {
  // What was learned while the candidate was judged is in its copy of the ledger.
  const { baseline, hideFrom, rewrittenByGates, probed, seenToNotice, seenToPassClean, blindGateIsDue } = work.ledger;
  Object.assign(ledger, {
    baseline,
    hideFrom,
    rewrittenByGates,
    probed,
    seenToNotice,
    seenToPassClean,
    blindGateIsDue,
  });
  if (ledger.merging) ledger.merging.baseline = work.ledger.merging?.baseline;
  for (const output of outputs) {
    settleDoubts(ledger, output.settled ?? []);
    for (const doubt of output.doubts ?? []) raiseDoubt(ledger, doubt);
    if (step && output.probes) step.probes = output.probes;
    if (output.allowed) (step ?? ledger).allowed = output.allowed.length > 0 ? output.allowed : undefined;
  }
  if (step) {
    evidenceOf(step).gates = evidence;
    // A one-off's doubts count now, so an old failure that it has mended must be gone now.
    if (ledger.oneOff) acceptHead(ledger, ledger.head, evidence.results);
    return;
  }
  ledger.checked = evidence;
  if (openObjections(ledger, undefined, evidence).length > 0) return;
  confirmRebasedSteps(ledger);
  // Under a quick form, no step has shown which of the old failures are left.
  if (kind === "finish") acceptHead(ledger, ledger.head, evidence.results);
}

interface Requirement {
  /** Completes "Cannot …". */
  what: string;
  /** How to mend red gates here. */
  advice: string;
  /** The next command after a refusal, where running this again cannot help. */
  mendCommand?: string;
}

/** The checkpoint outside a step. It stops the verb unless every objection is mended or waived. */
export async function requireCheckpoint(candidate: Candidate, requirement: Requirement): Promise<GateEvidence> {
  const evidence = await checkpoint(candidate);
  const objections = openObjections(candidate.work.ledger, undefined, evidence);
  const [first] = objections;
  if (!first) return evidence;

  const { what, advice, mendCommand = candidate.retryCommand } = requirement;
  const scope = candidate.kind === "merge" && isAboutGate(first) ? [] : ["--plan-wide"];
  const orWaive = `, or a person accepts that with \`${waiveCommand(first, ...scope)}\``;
  const lines = objectionLines(objections);
  const fields = { gates: evidence.results, objections };
  if (!isAboutGate(first)) {
    throw new CliError(EXIT.person, `Cannot ${what}:\n${lines}\n${advice}${orWaive}`, mendCommand, fields);
  }
  const ways = (evidence.redRuns ?? 0) < RED_RUNS_BEFORE_WAIVER ? advice : advice + orWaive;
  throw new CliError(EXIT.failed, `Cannot ${what}: the gates failed. ${ways}\n${lines}`, mendCommand, fields);
}
