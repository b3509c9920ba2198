// Records what reviewers report. A real round lives in the ledger; a dry run beside its backup, where it counts for nothing.
import { isAbsolute, join, normalize, relative } from "node:path";
import { type Finding, type KeyedFinding, type Report, Round } from "../../../schema/review.ts";
import { backupOf } from "../ledger/paths.ts";
import { stepById } from "../ledger/rules/steps.ts";
import { type OpenPlan, update, withLedgerLock } from "../ledger/store.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { clip } from "../system/rules/text.ts";
import { isQuoted, keyOf } from "./rules/findings.ts";
import { allRounds, applyVerdict } from "./rules/verdict.ts";

function dryRunFile(work: OpenPlan): string {
  return join(backupOf(work).folder, "dry-run.json");
}

export function dryRound(work: OpenPlan): Round | undefined {
  return Round.safeParse(JSON.parse(readIfExists(dryRunFile(work)) ?? "null")).data;
}

export function saveDryRound(work: OpenPlan, round: Round): Promise<void> {
  return writeAtomically(dryRunFile(work), JSON.stringify(round));
}

export function roundsOf(work: OpenPlan): Round[] {
  return [dryRound(work) ?? [], ...work.ledger.steps.map((step) => step.evidence?.rounds ?? [])].flat();
}

/** Changes a round as it is on disk now, blocks or unblocks its step to match, and returns it. */
export async function changeRound(work: OpenPlan, stale: Round, change: (round: Round) => void): Promise<Round> {
  if (dryRound(work)?.id === stale.id) {
    return withLedgerLock(work, async () => {
      const round = dryRound(work);
      if (round?.id !== stale.id) return stale;
      change(round);
      await saveDryRound(work, round);
      return round;
    });
  }
  return update(work, (ledger) => {
    const step = stepById(ledger, stale.stepId);
    const round = step.evidence?.rounds.find(({ id }) => id === stale.id);
    if (round) change(round);
    if (round?.fingerprint === step.evidence?.gates?.fingerprint && round) applyVerdict(ledger, step, round);
    return round ?? stale;
  });
}

/** A perspective's first report stands, so that a reviewer cannot be asked again until it says yes. */
export async function recordReport(work: OpenPlan, round: Round, { perspective, findings }: Report): Promise<Round> {
  const checked: Omit<KeyedFinding, "key">[] = [];
  for (const finding of findings) checked.push(await lookUp(work, round, finding));
  const history = allRounds(stepById(work.ledger, round.stepId));
  return changeRound(work, round, (now) => {
    if (Object.hasOwn(now.reports, perspective)) return;
    const earlier = [...history, now].flatMap(({ reports }) => Object.values(reports).flat());
    now.reports[perspective] = checked.map((finding) => ({ ...finding, key: keyOf(finding, earlier) }));
    now.fruitlessCalls = 0;
  });
}

/** Checks the quote against the file, before and after the change, and finds the step that a dependency's fault is in. */
async function lookUp({ root, ledger }: OpenPlan, round: Round, finding: Finding): Promise<Omit<KeyedFinding, "key">> {
  const named = clip(finding.file.replaceAll("\0", ""), 500);
  const file = isAbsolute(named) ? relative(root, named) : named && normalize(named);
  const versions = await Promise.all(
    [round.tree, round.base].map((tree) => tryGit(root)`cat-file blob ${tree}:${file}`),
  );
  const quoteFound = versions.some(({ stdout }) => isQuoted(finding.evidence, stdout));
  const checked = {
    ...finding,
    file,
    quoteFound,
    evidence: clip(finding.evidence, 2000),
    summary: clip(finding.summary, 2000),
  };
  if (finding.scope !== "dependency") return checked;

  const { stdout } = await tryGit(root)`rev-list -50 ${round.base} -- ':(literal)'${file}`;
  const authors = stdout.split("\n").flatMap((commit) => ledger.steps.filter((step) => step.commit === commit));
  return { ...checked, inStep: authors[0]?.id ?? stepById(ledger, round.stepId).dependsOn.at(-1) };
}
