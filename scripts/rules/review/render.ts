// A finished round, as the implementer and the user read it.
import type { Ledger, Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { clip, oneLine } from "../text.ts";
import { describeFinding, findingsOf } from "./findings.ts";
import { isSettled, type Judgement } from "./verdict.ts";

export function findingLines(ledger: Ledger, step: Step, round: Round, { blocking, followups }: Judgement): string[] {
  return findingsOf(round).flatMap((finding) => {
    const among = (list: { key: string }[]): boolean => list.some(({ key }) => key === finding.key);
    const open = among(blocking) ? "blocking" : among(followups) ? "becomes a new step" : "for information";
    const fate = isSettled(ledger, step, finding) ? "dismissed" : open;
    const head = `[${finding.key}] ${finding.label}, ${fate} (${finding.perspectives.join(", ")}): ${describeFinding(finding)}`;
    const quote = `${finding.quoteFound ? "quote" : "quote NOT FOUND in the code"}: ${clip(oneLine(finding.evidence), 200)}`;
    return fate === "dismissed" ? [head] : [head, `    ${quote}`];
  });
}
