// A step's commit message, and reading it back. The trailers are all that a clone knows of the step.
import type { Waiver } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { outcomeText } from "../../ledger/rules/gate_outcomes.ts";
import { waiversOf } from "../../ledger/rules/objections.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { finalReview } from "../../review/rules/verdict.ts";
import { oneLine } from "../../system/rules/text.ts";

export function subjectOf(ledger: Ledger, { id, title }: Pick<Step, "id" | "title">): string {
  const values: Record<string, string> = { id: String(id), title, slug: ledger.slug };
  return oneLine(ledger.commitSubject.replace(/\{(id|title|slug)\}/g, (_, name: string) => values[name] ?? ""));
}

export function waiverText({ key, reason, about }: Waiver): string {
  return `${key}: ${reason}${about ? ` (about: ${about})` : ""}`;
}

/** `body` is what someone wrote below the subject of a commit that they made themselves. */
export function commitMessage(ledger: Ledger, step: Step, body = ""): string {
  const review = finalReview(ledger, step);
  const verdict = review && `${review.state}, ${review.rounds}r`;
  const trailers = {
    Plan: [ledger.planDoc],
    Step: [String(step.id)],
    Gate: (step.evidence?.gates?.results ?? []).map((result) => `${result.name}: ${outcomeText(result)}`),
    Review: verdict ? [verdict] : [],
    Reopened: step.reopened ? [step.reopened] : [],
    Waiver: step.waivers.map(waiverText),
    "Plan-Waiver": waiversOf(ledger).map(waiverText),
    Dismissed: step.dismissed.map(waiverText),
    Learning: ledger.globalLearnings.slice(ledger.learningsCommitted).map(learningText),
  };
  const subject = `${subjectOf(ledger, step)}${verdict ? ` [review: ${verdict}]` : ""}`;
  const prose = body.replace(/^Dev-Loop-.*/gim, "").trim();
  // Git reads trailers from the last paragraph only, so ours join someone's own, such as Co-Authored-By.
  const gap = /(?:^|\n\n)(?:[\w-]+: .*(?:\n|$))+$/.test(prose) ? "\n" : "\n\n";
  return `${subject}${prose ? `\n\n${prose}${gap}` : "\n\n"}${trailerLines(trailers)}`;
}

/** For a commit that changes the plan file alone. */
export function planCommitMessage(ledger: Ledger): string {
  const custom = !ledger.commitSubject.startsWith("Step {id}");
  const subject = custom ? subjectOf(ledger, { id: 0, title: "update the plan" }) : "Update the plan";
  const Learning = ledger.globalLearnings.slice(ledger.learningsCommitted).map(learningText);
  return `${subject}\n\n${trailerLines({ Plan: [ledger.planDoc], Learning })}`;
}

export function mergeMessage(ledger: Ledger, from: string): string {
  return `Merge branch '${from}' into ${ledger.branch ?? "HEAD"}\n\n${trailerLines({ Plan: [ledger.planDoc] })}`;
}

/** Long values are folded, which git understands and commit linters ask for. */
function trailerLines(trailers: Record<string, string[]>): string {
  return Object.entries(trailers)
    .flatMap(([name, values]) => values.map((value) => `${fold(`Dev-Loop-${name}: ${oneLine(value)}`)}\n`))
    .join("");
}

/** Between words where it can. A longer word is cut, with a mark by which `trailersIn` joins it again. */
function fold(line: string): string {
  const pieces = line.match(/.{1,98}$|.{1,98}(?= ) |.{96}/gu) ?? [];
  return pieces
    .map((piece, index) => (index === pieces.length - 1 || piece.endsWith(" ") ? piece.trimEnd() : `${piece}↩`))
    .join("\n ");
}

/** The values of one of our trailers, wherever a squash has left them in the message. */
export function trailersIn(message: string, name: string): string[] {
  const found = message.matchAll(new RegExp(`^Dev-Loop-${name}:(.*(?:\\n .+)*)`, "gm"));
  return [...found].map((match) => oneLine((match[1] ?? "").replaceAll("↩\n ", "")));
}

export function waiversIn(message: string, name: string): Waiver[] {
  return trailersIn(message, name).map((text) => {
    const [, key = text, reason = "", about] = /^(.+?): (.*?)(?: \(about: (.*)\))?$/.exec(text) ?? [];
    return { key, reason, about };
  });
}
