// The messages of the commits that dev-loop makes. `make_commit.ts` then binds each to its files.
import { GateEvidence } from "../../../../schema/gates.ts";
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { outcomeText, waiversOf } from "../../ledger/rules/objections.ts";
import { isOpen, learningText } from "../../ledger/rules/steps.ts";
import { openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { finalReview } from "../../review/rules/verdict.ts";
import { clip, oneLine, paragraphs, withoutOrders } from "../../system/rules/text.ts";
import { allowedTrailers, trailerLines, type Trailers, waiverText } from "./trailers.ts";

const COLUMNS = 72;
const MAX_GOAL_CHARACTERS = 500;
/** How a Conventional Commit begins. */
const TYPE = /^[a-z]+(?:\(.+\))?!?: /;

export function subjectOf(ledger: Ledger, { id, title, subject }: Pick<Step, "id" | "title" | "subject">): string {
  const values: Record<string, string> = { id: String(id), title, slug: ledger.slug };
  const shaped = ledger.commitSubject.replace(/\{(id|title|slug)\}/g, (_, name: string) => values[name] ?? "");
  return noTrailer(oneLine(subject ?? shaped));
}

/** A subject that the step gives is whole, so it gets no tail. */
export function reviewedSubject(ledger: Ledger, step: Step, verdict: string | undefined): string {
  const hasTail = verdict && ledger.reviewTail && step.subject === undefined;
  return `${subjectOf(ledger, step)}${hasTail ? ` [review: ${verdict}]` : ""}`;
}

/**
 * For a commit that is no single step: the subjects to try on the commit-msg hook, best first. The last ones begin as
 * the first step's subject does, with its type or ticket, since the hook has taken that.
 */
export function subjectsFor(ledger: Ledger, title: string): string[] {
  const done = ledger.steps.filter(({ status }) => status === "done");
  // The default, "Step 3: …", fits only a step. A project's own, such as "feat: …", fits any commit.
  const hasOwnStyle = !ledger.commitSubject.startsWith("Step {id}");
  const titles = [oneLine(title), lowerFirst(oneLine(title))];
  const shaped = titles.map((text) =>
    hasOwnStyle ? subjectOf(ledger, { id: done.at(-1)?.id ?? 0, title: text }) : text,
  );
  const opening = done[0] && /^.*?: |^\S+ /.exec(subjectOf(ledger, done[0]))?.[0];
  return [...shaped, ...(opening ? titles.map((text) => opening + text) : [])];
}

/** The same for our housekeeping, which is a chore where the steps' commits have types. */
export function choreSubjects(ledger: Ledger, title: string): string[] {
  const chore = `chore: ${lowerFirst(title)}`;
  const hasTypes = ledger.steps.some((step) => TYPE.test(subjectOf(ledger, step)));
  return hasTypes ? [chore, ...subjectsFor(ledger, title)] : [...subjectsFor(ledger, title), chore];
}

function lowerFirst(text: string): string {
  return text.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase());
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
    "Plan-Waiver": planWaivers(ledger),
    Learning: uncommittedLearnings(ledger),
  });
  const isLast = ledger.steps.every((other) => other.id === step.id || !isOpen(other));
  const subject = reviewedSubject(ledger, step, verdict);
  const closing = isLast ? closingLines(ledger) : "";
  const prose = body.replace(/^Dev-Loop-.*(?:\n .+)*\n?/gim, "").trim();
  // Git reads trailers from the last paragraph only, so ours join someone's own, such as Co-Authored-By.
  const theirs = /(?:^|\n\n)((?:[\w-]+: .*(?:\n|$))+)$/.exec(prose)?.[1] ?? "";
  const ownWhy = step.reopened ? wrapped(`Redone: ${withoutOrders(step.reopened)}`) : whyOf(step);
  const why = prose.slice(0, prose.length - theirs.length).trim() || ownWhy;
  return paragraphs(subject, why, closing, theirs ? `${theirs}\n${trailers}` : trailers);
}

/** The first sentence of the goal, unless that only repeats the title. */
export function whyOf(step: Step): string {
  const [sentence] = new Intl.Segmenter("en", { granularity: "sentence" }).segment(withoutOrders(goalOf(step)));
  return wrapped(clip(sentence?.segment.trim() ?? "", MAX_GOAL_CHARACTERS));
}

/** For a reader outside the plan, to whom the key of a review's finding says nothing. */
export function goalOf({ goal, title }: Step): string {
  return goal === title ? "" : goal.replace(/^Resolve review finding \S+ of/, "Resolve a review finding of");
}

/** GitHub wants the keyword before each number. */
export function closingLines({ closes }: Ledger): string {
  const issues = [closes].flat();
  return issues.map((issue) => `Closes #${issue}`).join("\n");
}

/** For a commit that changes the plan file alone, or only carries notes. */
export function planUpdateTrailers(ledger: Ledger): string {
  return trailerLines({
    Plan: [ledger.planDoc],
    "Plan-Waiver": planWaivers(ledger),
    Learning: uncommittedLearnings(ledger),
  });
}

/** `mended` are the files that differ from git's own result. */
export function mergeTrailers(ledger: Ledger, mended: string[]): string {
  const own = waiversOf(ledger).filter(({ merge }) => merge);
  return trailerLines({
    ...checkedTrailers(ledger),
    Waiver: own.map(waiverText),
    ...allowedTrailers(ledger.allowed),
    Mended: mended,
  });
}

/** For a commit outside a step, whose tree has passed the checkpoint. */
export function checkedTrailers(ledger: Ledger): Trailers {
  return { Plan: [ledger.planDoc], Gate: gateLines(ledger.checked), "Plan-Waiver": planWaivers(ledger) };
}

function planWaivers({ waivers }: Ledger): string[] {
  return waivers.filter(({ merge }) => !merge).map(waiverText);
}

/** What a person or the agent decided in these steps, and what is still open. */
export function decisionTrailers(ledger: Ledger, steps: Step[]): Trailers {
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

/** No line begins with `#12`, which git drops when the message is edited, or with what would pass for a trailer of ours. */
export function wrapped(text: string, indent = ""): string {
  const [first = "", ...words] = noTrailer(text).split(/ (?!#)/);
  const lines: string[] = [];
  let line = first;
  for (const word of words) {
    if (line.length + 1 + word.length <= COLUMNS) line += ` ${word}`;
    else {
      lines.push(line);
      line = indent + word;
    }
  }
  return [...lines, line].join("\n");
}

function noTrailer(text: string): string {
  return text.replace(/Dev-Loop-(?=\S+:)/gi, "Dev-Loop ");
}
