// The part of the ledger that hooks read on every call. Skipping the steps keeps a long plan as quick as a short one.
import * as z from "zod/mini";

/** The Claude Code session that works on the step in progress, and that session's process. */
export const Owner = z.object({ session: z.string(), pid: z.optional(z.string()) });

export const LedgerHeader = z.object({
  planDoc: z.string(),
  branch: z.nullable(z.string()),
  head: z.string(),
  owner: z.optional(Owner),
  oneOff: z.optional(z.boolean()),
  closed: z.optional(z.unknown()),
});

export type LedgerHeader = z.infer<typeof LedgerHeader>;
