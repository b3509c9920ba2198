// A person's decision as the agent has spelled it, and read-only ways to learn what it would act on.
import { join } from "node:path";
import type { Payload } from "../../schema/hooks.ts";
import { placeFor } from "../../scripts/lib/ledger/find_plan.ts";
import { requireCheckout } from "../../scripts/lib/ledger/paths.ts";
import type { OpenPlan } from "../../scripts/lib/ledger/store.ts";
import { type Args, hasFlag, splitArgs, UNKNOWN, valuesOf, type Call } from "../../scripts/lib/shell/args.ts";
import type { Decision } from "../../scripts/lib/shell/decisions.ts";
import { openReadOnly } from "../../scripts/lib/step/open_plan.ts";
import { run } from "../../scripts/lib/system/git.ts";
import { PLUGIN_ROOT } from "../../scripts/lib/system/runtime.cjs";
import { realPath } from "../lib/real_path.ts";

/** The flags of the deciding verbs that take a value. */
const VALUED = `--base --findings --gate --gate-timeout --plan --reason --setup --slug --step --timeout --with
  --worktree-dir`;

export interface Request {
  verb: string;
  args: Args;
  cwd: string;
  session: Payload["session_id"];
  /** Standard input, where the line supplies it. */
  input: string | undefined;
  /** The calls that come first on the same line. */
  before: Call[];
}

export function requestOf(payload: Payload, { name, args, call }: Decision, before: Call[]): Request {
  if (call.cwd === undefined) throw new Error("its folder is held in a variable");
  if (args.some((word) => word.includes(UNKNOWN))) throw new Error("an argument is held in a variable");
  const [verb = ""] = name.split(" ");
  const cwd = realPath(call.cwd);
  return { verb, args: splitArgs(args, VALUED), cwd, session: payload.session_id, input: call.input, before };
}

export function flagValue({ args }: Request, flag: string): string | undefined {
  return valuesOf(args, flag).at(-1);
}

export function has({ args }: Request, flag: string): boolean {
  return hasFlag(args, flag);
}

/** The plan that the verb would work on. Its ledger is a copy in memory, which nothing stores. */
export async function planOf(request: Request): Promise<OpenPlan> {
  const { cwd, verb, session } = request;
  const checkout = requireCheckout(cwd);
  const place = placeFor(checkout, verb, { slug: flagValue(request, "--slug"), session });
  const work = await openReadOnly(place ?? checkout);
  if (!work) throw new Error("no plan runs here");
  return work;
}

/** The JSON answer of a verb that changes nothing. */
export async function askVerb<Fields>(cwd: string, words: string[], input?: string): Promise<Fields> {
  const launcher = [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop")];
  const { ok, stdout } = await run(cwd, { input })`${launcher} ${words} --json`;
  const answer = JSON.parse(stdout);
  if (!ok) throw new Error(answer.error);
  return answer;
}

/** A heading over its items, or nothing without items. */
export function section(heading: string, items: string[], most = 10): string[] {
  const rest = items.length > most ? [`…and ${items.length - most} more`] : [];
  const lines = [...items.slice(0, most), ...rest].map((item) => `  ${item}`);
  return items.length > 0 ? [`${heading}:`, ...lines] : [];
}
