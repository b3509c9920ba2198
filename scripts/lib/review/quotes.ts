// Looks up what a finding says in git: whether its quote is in the file, and which step wrote that file.
import { isAbsolute, normalize, relative } from "node:path";
import type { Finding, KeptFinding, KeyedFinding, Round } from "../../../schema/review.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { tryGit } from "../system/git.ts";
import { clip } from "../system/rules/text.ts";
import { isQuoted } from "./rules/findings.ts";
import { reviewSubjectOf } from "./rules/whole_plan.ts";

export type CheckedFinding = Omit<KeyedFinding, "key">;

/** The quote may be of the file before the change or after it. */
export async function checkFinding(work: OpenPlan, round: Round, finding: Finding): Promise<CheckedFinding> {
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
