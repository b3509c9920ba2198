// Which files only dev-loop's scripts may write.
import { relative } from "node:path";
import { homeFolder, planLocationOf } from "../../scripts/lib/ledger/paths.ts";
import { roleOf } from "../../scripts/lib/ledger/rules/own_files.ts";
import { checkoutOf } from "../../scripts/lib/system/checkout.cjs";
import { withHeader } from "./session_plans.ts";

/** Why nobody may write to `path`, if it is a ledger, a backup or evidence. Drafts in `.dev-loop/` are anyone's. */
export function protection(path: string): string | undefined {
  const checkout = checkoutOf(path);
  if (!checkout) return undefined;
  const isUnder = (folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const isRecord =
    isUnder(homeFolder(checkout)) || (isUnder(checkout.commonDir) && /\/dev-loop-(?:plan|made|aside)\b/.test(path));
  const isEvidence = roleOf(relative(checkout.root, path)) === "evidence";
  if (!isRecord && !(isEvidence && withHeader(planLocationOf(checkout)))) return undefined;
  return `${path} is dev-loop's ledger or evidence, which only its scripts write. Settings are for the user to edit by hand.\nNext: dev-loop status`;
}
