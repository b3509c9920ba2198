// The messages of the commits that dev-loop makes. `make_commit.ts` then binds each to its files.
import { GateEvidence } from "../../../../schema/gates.ts";
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { outcomeText } from "../../ledger/rules/gate_outcomes.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { finalReview } from "../../review/rules/verdict.ts";
import { oneLine } from "../../system/rules/text.ts";
import { allowedTrailers, trailerLines, type Trailers, waiverText } from "./trailers.ts";

export function subjectOf(ledger: Ledger, { id, title }: Pick<Step, "id" | "title">): string {
  const values: Record<string, string> = { id: String(id), title, slug: ledger.slug };
  return oneLine(ledger.commitSubject.replace(/\{(id|title|slug)\}/g, (_, name: string) => values[name] ?? ""));
}

/** The default subject, "Step 3: …", fits only a step. A project's own, such as "feat: …", fits any commit. */
export function hasOwnStyle({ commitSubject }: Ledger): boolean {
  return !commitSubject.startsWith("Step {id}");
}

/** `body` is what someone wrote below the subject of a commit that they made themselves. */
export function commitMessage(ledger: Ledger, step: Step, body = ""): string {
  const review = finalReview(ledger, step);
  const verdict = review && `${review.state}, ${review.rounds}r`;
  const trailers = trailerLines({
    Plan: [ledger.planDoc],
    Step: [String(step.id)],
    Gate: gateLines(step.evidence?.gates),
    Review: verdict ? [verdict] : [],
    Reopened: step.reopened ? [step.reopened] : [],
    ...decisionTrailers(ledger, [step]),
    ...allowedTrailers(step.allowed),
    "Plan-Waiver": ledger.waivers.map(waiverText),
    Learning: uncommittedLearnings(ledger),
  });
  const subject = `${subjectOf(ledger, step)}${verdict && ledger.reviewTail ? ` [review: ${verdict}]` : ""}`;
  const prose = body.replace(/^Dev-Loop-.*(?:\n .+)*\n?/gim, "").trim();
  if (!prose) return `${subject}\n\n${trailers}`;
  // Git reads trailers from the last paragraph only, so ours join someone's own, such as Co-Authored-By.
  const endsInTrailers = /(?:^|\n\n)(?:[\w-]+: .*(?:\n|$))+$/.test(prose);
  return `${subject}\n\n${prose}${endsInTrailers ? "\n" : "\n\n"}${trailers}`;
}

/** For a commit that changes the plan file alone, or only carries notes. */
export function planCommitMessage(ledger: Ledger, title = "Update the plan"): string {
  const subject = hasOwnStyle(ledger) ? subjectOf(ledger, { id: 0, title: title.toLowerCase() }) : title;
  return `${subject}\n\n${trailerLines({ Plan: [ledger.planDoc], Learning: uncommittedLearnings(ledger) })}`;
}

/** `mended` are the files that differ from git's own result. */
export function mergeMessage(ledger: Ledger, from: string, mended: string[] = []): string {
  const trailers = trailerLines({ ...checkedTrailers(ledger), ...allowedTrailers(ledger.allowed), Mended: mended });
  return `Merge branch '${from}' into ${ledger.branch ?? "HEAD"}\n\n${trailers}`;
}

/** For a commit outside a step, whose tree has passed the checkpoint. */
export function checkedTrailers(ledger: Ledger): Trailers {
  return { Plan: [ledger.planDoc], Gate: gateLines(ledger.checked), "Plan-Waiver": ledger.waivers.map(waiverText) };
}

/** For one commit that holds all the done steps. `declared` are the keys of the weakenings that those were allowed. */
export function squashTrailers(ledger: Ledger, declared: string[]): Trailers {
  const steps = ledger.steps.filter(({ status }) => status === "done");
  return {
    ...checkedTrailers(ledger),
    Step: steps.map(({ id }) => String(id)),
    ...decisionTrailers(ledger, steps),
    Declared: declared,
    Learning: ledger.globalLearnings.map(learningText),
  };
}

/** What a person or the agent decided in these steps, and what is still open. */
function decisionTrailers(ledger: Ledger, steps: Step[]): Trailers {
  const questions = steps.flatMap((step) => openQuestions(ledger, step));
  const probes = steps.flatMap((step) => step.probes ?? []);
  return {
    Waiver: steps.flatMap((step) => step.waivers).map(waiverText),
    Dismissed: steps.flatMap((step) => step.dismissed).map(waiverText),
    Question: questions.map((finding) => `${finding.key}: ${describeFinding(finding)}`),
    Answer: steps.flatMap((step) => step.answers ?? []).map(({ answer }) => answer),
    "Changed-Test": probes.filter(({ kind }) => kind === "changed-test").flatMap(({ tests = [] }) => tests),
  };
}

function gateLines(evidence: GateEvidence | undefined): string[] {
  return (evidence?.results ?? []).map((result) => `${result.name}: ${outcomeText(result)}`);
}

function uncommittedLearnings(ledger: Ledger): string[] {
  return ledger.globalLearnings.slice(ledger.learningsCommitted).map(learningText);
}
