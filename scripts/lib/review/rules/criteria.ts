// How each success criterion was checked. One that nobody spoke of is unchecked, and never counts as met.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { type KeyedFinding, Proof, type Report, type Round } from "../../../../schema/review.ts";
import { criteriaOf, type Criterion } from "../../plan/rules/step.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, oneLine } from "../../system/rules/text.ts";

/** The perspective under which the `dev-tester` subagent reports. */
export const TESTER = "tester";

export type CriterionRecord = Criterion & Proof;

/** A step's own, or those of all the done steps in a review of the whole plan. */
export function criteriaUnderReview({ steps }: Ledger, { stepId }: Round): Criterion[] {
  return steps
    .filter(({ id, status }) => (stepId === undefined ? status === "done" : id === stepId))
    .flatMap(criteriaOf);
}

/** Who is asked about them. */
export function speakerOf({ stepId, perspectives }: Round): string | undefined {
  if (stepId === undefined) return TESTER;
  return perspectives.includes("correctness") ? "correctness" : perspectives[0];
}

/** What a report's word is worth by itself. The tester's `met` needs its transcript. */
export function proofsIn({ perspective, criteria = [] }: Report): Proof[] {
  return criteria.map(({ id, met, evidence: said }) => {
    const evidence = clip(oneLine(said), 1000);
    if (met === false) return { id, state: "unmet", evidence };
    return { id, state: met && evidence && perspective !== TESTER ? "reviewed" : "unchecked", evidence };
  });
}

/** An unmet criterion is a blocking finding. Its summary may be published, so what was seen stays in the evidence. */
export function unmetFinding({ id, text }: Criterion, { evidence }: Proof): KeyedFinding {
  const kind = { label: "must", scope: "in-step", requiresHuman: false, autoFixable: true } as const;
  const place = { file: "", line: null, evidence, quoteFound: false };
  return {
    ...kind,
    ...place,
    key: `f-${hash([id, text], 6)}`,
    criterion: id,
    summary: `criterion ${id} is not met: ${text}`,
  };
}

/** Within a round, nobody takes an `unmet` back. */
export function withProofs(known: Proof[] = [], added: Proof[]): Proof[] {
  const byId = new Map(known.map((proof) => [proof.id, proof]));
  for (const proof of added) if (byId.get(proof.id)?.state !== "unmet") byId.set(proof.id, proof);
  return [...byId.values()];
}

/** `isTried`: the last tester saw the files that the plan has now. What it found unmet stands either way. */
export function criteriaOfStep(ledger: Ledger, step: Step, isTried: boolean): CriterionRecord[] {
  const reviewed =
    step.status === "done" ? step.criteria : step.evidence?.rounds.findLast(({ criteria }) => criteria)?.criteria;
  return criteriaOf(step).map((criterion): CriterionRecord => {
    const { id } = criterion;
    const tried = ledger.tried?.criteria.find((proof) => proof.id === id);
    const unmet = ledger.branchFindings?.find((finding) => finding.criterion === id);
    if (unmet) {
      return { ...criterion, ...(tried?.state === "unmet" && tried), state: "unmet", evidence: unmet.evidence };
    }
    if (isTried && tried?.state === "run") return { ...criterion, ...tried };
    const proof = reviewed?.find((candidate) => candidate.id === id);
    const evidence = [proof?.evidence, isTried && tried?.evidence && `The tester: ${tried.evidence}`]
      .filter(Boolean)
      .join(" ");
    return { ...criterion, state: proof?.state ?? "unchecked", evidence };
  });
}

/** "9 criteria: 6 run, 2 reviewed, 1 unchecked". */
export function criteriaLine(criteria: CriterionRecord[]): string {
  const counts = Proof.shape.state.options.flatMap((state) => {
    const { length } = criteria.filter((criterion) => criterion.state === state);
    return length > 0 ? [`${length} ${state}`] : [];
  });
  return `${criteria.length} ${criteria.length === 1 ? "criterion" : "criteria"}: ${counts.join(", ")}`;
}
