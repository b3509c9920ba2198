// What is known of one commit, and the state that follows from it.
import { GateResult, Objection, Waiver } from "../../../../schema/gates.ts";
import { type Binding, type PastCommit, stepIdsIn } from "../../step/rules/past_commit.ts";
import { trailersIn, waiversIn } from "../../step/rules/trailers.ts";
import { oneLine } from "../../system/rules/text.ts";

export type CommitState = "verified" | "unbound" | "changed" | "unverified" | "failed";

export interface CommitVerdict {
  commit: string;
  subject: string;
  /** Null for a commit that holds no step, or several. */
  step: number | null;
  /** `none`: it has no trailers of ours. */
  trailers: Binding | "none";
  waivers: Waiver[];
  /** The gates that did not pass, and that a person waived. A squash also holds waivers that only one step needed. */
  waivedGates: string[];
  dismissed: Waiver[];
  /** Files of a merge that were mended by hand. */
  mended: string[];
  /** Those that the commit neither waives nor declares. */
  weakenings: Objection[];
  /** Under `--rerun`. */
  gates?: RerunResult[];
}

export interface RerunResult {
  name: string;
  outcome: GateResult["outcome"];
  why?: string;
  /** The lines that say why it failed. */
  excerpt: string[];
}

/** `found` are all the weakenings in the commit that its step's text does not declare. */
export function verdictOnCommit(commit: PastCommit, found: Objection[]): CommitVerdict {
  const { hash, message, binding } = commit;
  const waivers = [...waiversIn(message, "Waiver"), ...waiversIn(message, "Plan-Waiver")];
  const allowed = new Set([...waivers.map(({ key }) => key), ...trailersIn(message, "Declared")]);
  const [step = null, ...moreSteps] = stepIdsIn(commit);
  return {
    commit: hash,
    subject: oneLine(message.split("\n", 1)[0] ?? ""),
    step: moreSteps.length === 0 ? step : null,
    trailers: trailersIn(message, "Plan").length > 0 ? binding : "none",
    waivers,
    waivedGates: waivedGatesIn(message, waivers),
    dismissed: waiversIn(message, "Dismissed"),
    mended: trailersIn(message, "Mended"),
    weakenings: found.filter(({ key }) => !allowed.has(key)),
  };
}

function waivedGatesIn(message: string, waivers: Waiver[]): string[] {
  const passed = trailersIn(message, "Gate").filter((text) => !text.endsWith("waived"));
  const names = waivers.flatMap(({ key }) => /^gate:(.*)/.exec(key)?.[1] ?? []);
  return names.filter((name) => !passed.some((text) => text.startsWith(`${name}: `)));
}

const STATE_BY_TRAILERS = {
  bound: "verified",
  unbound: "unbound",
  rebased: "changed",
  amended: "changed",
  none: "unverified",
} as const;

export function stateOf({ trailers, weakenings, gates = [] }: CommitVerdict): CommitState {
  const hasFailed = weakenings.length > 0 || gates.some(({ outcome }) => outcome === "failed");
  return hasFailed ? "failed" : STATE_BY_TRAILERS[trailers];
}

export function isSound(verdict: CommitVerdict): boolean {
  return ["verified", "unbound"].includes(stateOf(verdict));
}
