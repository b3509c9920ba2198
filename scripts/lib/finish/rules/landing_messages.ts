// The messages of the commits that `finish` makes, for someone who reads the base's log and has never seen the plan.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { isOpen } from "../../ledger/rules/steps.ts";
import {
  checkedTrailers,
  closingLines,
  decisionTrailers,
  subjectsFor,
  whyOf,
  wrapped,
} from "../../step/rules/commit_message.ts";
import { trailerLines } from "../../step/rules/trailers.ts";
import { clip, oneLine, paragraphs, printable } from "../../system/rules/text.ts";

const MAX_BACKGROUND_CHARACTERS = 1500;
/** A line of a heading, a list, a table, a quote, HTML or code. */
const NOT_PROSE = /^\s*(?:#+ |[-*+] |\d+[.)] |[|<>]|```|~~~|[-=]{3})/m;

/** For the whole plan, as a squash's subject or a pull request's title: what to try on the commit-msg hook, best first. */
export function planSubjects(ledger: Ledger, given: string | undefined): string[] {
  const [first, second] = ledger.steps;
  const whole = given ?? (second ? undefined : first?.subject);
  return whole === undefined ? subjectsFor(ledger, ledger.title) : [whole];
}

export function landingMergeBody(ledger: Ledger): string {
  const done = ledger.steps.filter(({ status }) => status === "done");
  return paragraphs(bullets(done.map(({ title }) => title)), trailerLines(checkedTrailers(ledger)));
}

/** What goes into a commit that stands for several. */
export interface Squash {
  background: string;
  steps: Step[];
  notes: string[];
  plainCommits: string[];
  /** The keys of the weakened checks that the steps were allowed. */
  allowed: string[];
  /** The files that were mended in a merge. */
  mended: string[];
}

export function squashBody(ledger: Ledger, squash: Squash): string {
  const { background, steps, plainCommits } = squash;
  const [first, second] = steps;
  const work = first && !second ? whyOf(first) : bullets(steps.map(({ title }) => title));
  const plain = plainCommits.length > 0 ? `Made outside the steps, and not reviewed:\n${bullets(plainCommits)}` : "";
  const trailers = trailerLines({
    ...checkedTrailers(ledger),
    Step: steps.map(({ id }) => String(id)),
    ...decisionTrailers(ledger, steps),
    Declared: squash.allowed,
    Learning: squash.notes,
    Unreviewed: plainCommits,
    Mended: [...new Set(squash.mended)],
  });
  const closing = first && !ledger.steps.some(isOpen) ? closingLines(ledger) : "";
  return paragraphs(openingOf(background), work, plain, closing, trailers);
}

/** The background's first paragraph, if that is prose which stands alone. A list or code would read badly here. */
function openingOf(background: string): string {
  const withoutHeading = printable(background).replace(/^\s*#+ .*/, "");
  const [first = ""] = withoutHeading.trim().split(/\n\s*\n/);
  const leadsToList = first.trimEnd().endsWith(":");
  return leadsToList || NOT_PROSE.test(first) ? "" : wrapped(clip(oneLine(first), MAX_BACKGROUND_CHARACTERS));
}

function bullets(items: string[]): string {
  return items.map((item) => wrapped(`- ${oneLine(item)}`, "  ")).join("\n");
}
