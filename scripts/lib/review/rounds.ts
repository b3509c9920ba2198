// Records what reviewers report. A step's own rounds live in the ledger, and side rounds beside its backup.
import { isAbsolute, join, normalize, relative } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import { type Finding, type KeptFinding, type KeyedFinding, type Report, Round } from "../../../schema/review.ts";
import { backupOf } from "../ledger/paths.ts";
import { type OpenPlan, reloadLedger, withLedgerLock, writeLedger } from "../ledger/store.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { criteriaUnderReview, proofsIn, TESTER, unmetFinding, withProofs } from "./rules/criteria.ts";
import { answerTo, doubtWholePlan, isQuestion, settledKeys } from "./rules/fates.ts";
import { describeFinding, findingsOf, isQuoted, keyOf } from "./rules/findings.ts";
import {
  allRounds,
  applyVerdict,
  isComplete,
  isGrave,
  lastOfEachKey,
  leftOpenIn,
  missingFrom,
  reviewSubjectOf,
} from "./rules/verdict.ts";

const DRY_RUN_FILE = "dry-run.json";
const BRANCH_FILE = "branch-review.json";

/** The last dry run and the last review of the whole plan. */
export function sideRounds(work: OpenPlan): Round[] {
  return [DRY_RUN_FILE, BRANCH_FILE].flatMap((name) => {
    const text = readIfExists(join(backupOf(work).folder, name));
    return Round.safeParse(JSON.parse(text ?? "null")).data ?? [];
  });
}

export function saveSideRound(work: OpenPlan, round: Round): Promise<void> {
  const name = round.stepId === undefined ? BRANCH_FILE : DRY_RUN_FILE;
  return writeAtomically(join(backupOf(work).folder, name), JSON.stringify(round));
}

export function roundsOf(work: OpenPlan): Round[] {
  return [...sideRounds(work), ...work.ledger.steps.flatMap((step) => step.evidence?.rounds ?? [])];
}

/** Changes a round as it is on disk now, brings its step's block or the plan's doubts into line, and returns it. */
export function changeRound(work: OpenPlan, stale: Round, change: (round: Round) => void): Promise<Round> {
  return withLedgerLock(work, async () => {
    reloadLedger(work);
    const { ledger } = work;
    const round = roundsOf(work).find(({ id }) => id === stale.id);
    if (!round) return stale;
    change(round);
    const step = reviewSubjectOf(ledger, round);
    const isStepsOwn = step.evidence?.rounds.includes(round);
    if (round.stepId === undefined) doubtWholePlan(ledger, round);
    if (isStepsOwn && round.fingerprint === step.evidence?.gates?.fingerprint) applyVerdict(ledger, step, round);
    // The ledger comes first, so that a crash in between loses no doubt. A dry run leaves it alone.
    if (isStepsOwn || round.stepId === undefined) await writeLedger(work, ledger);
    if (!isStepsOwn) await saveSideRound(work, round);
    return round;
  });
}

/** A perspective's later report only adds findings, so that a reviewer cannot be asked again until it says yes. */
export async function recordReport(
  work: OpenPlan,
  round: Round,
  report: Report,
  proofs = proofsIn(report),
): Promise<Round> {
  // What an extra reviewer found counts even if it did not finish, since the round does not wait for it.
  const isExtra = !missingFrom(round).includes(report.perspective) && report.findings.length > 0;
  if (report.couldNotReview?.trim() && !isExtra) return recordNoReview(work, round, report);
  const checked: CheckedFinding[] = [];
  for (const finding of report.findings) checked.push(await checkFinding(work, round, finding));
  return changeRound(work, round, (now) => {
    const step = reviewSubjectOf(work.ledger, now);
    const raised = [...allRounds(step), now].flatMap(({ reports }) => Object.values(reports).flat());
    const earlier = [...(step.findings ?? []), ...raised];
    const settled = settledKeys(work.ledger, step);
    const keyed = checked.map((finding) => ({ ...finding, key: keyOf(finding, earlier, settled) }));
    const recorded = keyed.map((finding) => afterAnswer(step, finding));
    const criteria = criteriaUnderReview(work.ledger, now);
    const known = proofs.filter(({ id }) => criteria.some((criterion) => criterion.id === id));
    const unmet = criteria.flatMap((criterion) =>
      known
        .filter(({ id, state }) => id === criterion.id && state === "unmet")
        .map((proof) => unmetFinding(criterion, proof)),
    );
    addFindings(now, report.perspective, [...recorded, ...unmet]);
    if (known.length > 0 && (now.stepId !== undefined || report.perspective === TESTER)) {
      now.criteria = withProofs(now.criteria, known);
    }
  });
}

function addFindings(round: Round, perspective: string, findings: KeyedFinding[]): void {
  const known = Object.hasOwn(round.reports, perspective) ? round.reports[perspective] : undefined;
  const isNew = (finding: KeyedFinding): boolean => !known?.some((other) => isRepeat(other, finding));
  round.reports[perspective] = [...(known ?? []), ...findings.filter(isNew)];
  if (!known) round.waitingSince = undefined;
}

function isRepeat(a: KeyedFinding, b: KeyedFinding): boolean {
  return a.key === b.key && a.label === b.label && a.summary === b.summary;
}

/** A person has decided this already. If the reviewer raises it again, the agent carries that out, or dismisses it. */
function afterAnswer(step: Step, finding: KeyedFinding): KeyedFinding {
  return answerTo(step, finding.key) === undefined ? finding : { ...finding, requiresHuman: false, autoFixable: true };
}

function recordNoReview(
  work: OpenPlan,
  round: Round,
  { perspective, couldNotReview, findings }: Report,
): Promise<Round> {
  const noted = findings.map((finding) => `It had noted: ${describeFinding(finding)}`);
  const why = [`the ${perspective} reviewer could not review: ${couldNotReview}`, ...noted].join(". ");
  return changeRound(work, round, (now) => {
    if (missingFrom(now).includes(perspective)) now.unavailable = clip(oneLine(why), 2000);
  });
}

type CheckedFinding = Omit<KeyedFinding, "key">;

/** Looks up in git whether its quote is in the file, and which step wrote that. The quote may be of the file before the change or after it. */
async function checkFinding(work: OpenPlan, round: Round, finding: Finding): Promise<CheckedFinding> {
  const { root } = work;
  const named = clip(finding.file.replaceAll("\0", ""), 500);
  const file = isAbsolute(named) ? relative(root, named) : named && normalize(named);
  const quote = { file, evidence: finding.evidence };
  return {
    ...finding,
    file,
    evidence: clip(finding.evidence, 2000),
    summary: clip(finding.summary, 2000),
    quoteFound: (await isIn(root, round.tree, quote)) || (await isIn(root, round.base, quote)),
    inStep: finding.scope === "dependency" ? await stepThatWrote(work, round, file) : undefined,
  };
}

/** The keys of the open findings whose code was there once, and is not in this round's tree. */
export async function rewrittenIn(root: string, round: Round, findings: KeptFinding[]): Promise<string[]> {
  const keys: string[] = [];
  for (const finding of findings.filter(({ fate, quoteFound }) => fate === "open" && quoteFound)) {
    // A finding on code that the step removed quotes the base. That code was never in a round's tree.
    const isGone = !(await isIn(root, round.tree, finding)) && !(await isIn(root, round.base, finding));
    if (isGone) keys.push(finding.key);
  }
  return keys;
}

async function isIn(root: string, tree: string, quote: Pick<Finding, "file" | "evidence">): Promise<boolean> {
  const { stdout } = await tryGit(root)`cat-file blob ${tree}:${quote.file}`;
  return isQuoted(quote.evidence, stdout);
}

async function stepThatWrote({ root, ledger }: OpenPlan, round: Round, file: string): Promise<number | undefined> {
  const { stdout } = await tryGit(root)`rev-list -50 ${round.base} -- ':(literal)'${file}`;
  const authors = stdout.split("\n").flatMap((commit) => ledger.steps.filter((step) => step.commit === commit));
  return authors[0]?.id ?? reviewSubjectOf(ledger, round).dependsOn.at(-1);
}

/**
 * What the last review of the whole plan raised or confirmed, and what the steps' `correctness` reviewers left open that
 * it has not looked at. The steps' questions are left out, since they have a list of their own.
 */
export function findingsThatStand(work: OpenPlan): string[] {
  const round = sideRounds(work).find(({ stepId }) => stepId === undefined);
  const lookedAt = round && isComplete(round) ? (round.askedAbout ?? []) : [];
  const open = leftOpenIn(work.ledger).filter((finding) => !lookedAt.includes(finding.key) && !isQuestion(finding));
  const raised = (round ? findingsOf(round) : []).filter(
    (finding) => finding.label !== "nits" || isGrave(work.ledger, finding),
  );
  return lastOfEachKey([...open, ...raised]).map(describeFinding);
}
