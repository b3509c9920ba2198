// Which files only dev-loop's scripts may write.
import { join } from "node:path";
import { homeFolder, LEDGER, planLocationOf, SCRATCH } from "../../scripts/lib/ledger/paths.ts";
import { checkoutOf } from "../../scripts/lib/system/checkout.cjs";
import { withHeader } from "./session_plans.ts";

/** Why nobody may write to `path`, if it is a ledger, a backup or evidence. Drafts in `.dev-loop/` are anyone's. */
export function protection(path: string): string | undefined {
  const checkout = checkoutOf(path);
  if (!checkout) return undefined;
  const isUnder = (folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const isRecord =
    isUnder(homeFolder(checkout)) || (isUnder(checkout.commonDir) && /\/dev-loop-(?:plan|made|aside)\b/.test(path));
  const isOurs =
    path === join(checkout.root, LEDGER) ||
    ["logs", "review"].some((name) => isUnder(join(checkout.root, SCRATCH, name)));
  if (!isRecord && !(isOurs && withHeader(planLocationOf(checkout)))) return undefined;
  return `${path} is dev-loop's ledger or evidence, which only its scripts write. Settings are for the user to edit by hand.\nNext: dev-loop status`;
}
