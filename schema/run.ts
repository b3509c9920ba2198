// What the ledger holds of unattended runs. It is written as things happen, so a report can be made at any time.
import * as z from "zod/mini";
import { list } from "./common.ts";
import { Objection } from "./gates.ts";

export const Denial = z.object({
  tool: z.string(),
  call: z.string(),
  /** The allow rules that would permit it. Empty where none would help, or where we would not suggest one. */
  rules: z.array(z.string()),
});

/** In place of a step's id, for the session that has the finished plan tried. */
export const TESTER_SESSION = -1;

/** One Claude Code process on one step. An attempt has several where a rate limit or an outage ended one. */
export const AgentSession = z.object({
  step: z.int(),
  /** It takes up the attempt of the session before it, after a wait. */
  retry: z.optional(z.boolean()),
  began: z.string(),
  /** Absent while it runs, and where the run was killed. */
  ended: z.optional(z.string()),
  /** For `claude --resume`. */
  id: z.optional(z.string()),
  /** Absent where the process was still running, or ended without telling its cost. */
  usd: z.optional(z.number()),
  /** The file with its events, relative to the plan's folder in the git directory. */
  log: z.string(),
  /** The agent's last words. */
  message: z.optional(z.string()),
  /** How the process failed, where it crashed or fell silent. */
  failure: z.optional(z.string()),
  denied: list(Denial),
  /** Steps that joined the plan while it worked, other than a reviewer's follow-ups. */
  added: list(z.int()),
  /** New files that it left, and that no commit takes until a person allows it. */
  withheld: list(Objection),
  /** The run slept after it, because of a usage limit or an outage. */
  wait: z.optional(z.object({ until: z.string(), why: z.string() })),
});

/** Why a run ended. `next` is given where running it again is not the way forward. */
export const Ending = z.object({
  reason: z.enum(["complete", "person", "steps", "minutes", "usd", "usage", "interrupted", "login", "failed"]),
  why: z.string(),
  next: z.optional(z.nullable(z.string())),
});

export const RunRecord = z.object({
  began: z.string(),
  sessions: z.array(AgentSession),
  /** Absent while it runs, and where it was killed. `head` is the plan's last commit at that time. */
  ending: z.optional(z.extend(Ending, { at: z.string(), head: z.string() })),
});

export const ledgerRunFields = { runs: z.optional(z.array(RunRecord)) };

export type Denial = z.infer<typeof Denial>;
export type AgentSession = z.infer<typeof AgentSession>;
export type Ending = z.infer<typeof Ending>;
export type RunRecord = z.infer<typeof RunRecord>;
