// PreToolUse on Bash. Denies shell writes to the ledger, and asks the user for a person's decisions.
// A commit on a plan's branch goes to the slower `guard_commit`, which hashes the tree.
import { basename, dirname, join } from "node:path";
import { type Answer, Payload } from "../schema/hooks.ts";
import { decisionsIn } from "../scripts/lib/shell/decisions.ts";
import { type Call, readShell } from "../scripts/lib/shell/read.ts";
import { askFor, decide } from "./lib/answers.ts";
import { HOME, planCommits } from "./lib/plan_commits.ts";
import { protection } from "./lib/protected_files.ts";
import { realPath } from "./lib/real_path.ts";

export function answer(input: unknown): Answer {
  const { cwd, tool_input: tool } = Payload.parse(input);
  const { calls } = readShell(tool?.command ?? "", cwd, HOME);
  for (const path of calls.flatMap(writtenBy)) {
    const reason = protection(realPath(path));
    if (reason) return decide("deny", reason);
  }
  return planCommits(calls).length > 0 ? { handOver: "guard_commit" } : askFor(decisionsIn(calls));
}

/** With the ledger itself where a glob, the removal of its folder, or an inline script would reach it. */
function writtenBy({ argv, writes, cwd, source }: Call): string[] {
  const program = basename(argv[0] ?? "");
  const reached = writes.flatMap((path) => {
    if (basename(path) === ".claude" && program === "rm") return join(path, "dev-state.json");
    return /^dev-state.*[*?]/.test(basename(path)) ? join(dirname(path), "dev-state.json") : path;
  });
  const scripted =
    /^(?:node|python[\d.]*|ruby|perl|deno|bun)$/.test(program) &&
    /write|dump\(|unlink|rename|['"]w[b+]?['"]/i.test(source);
  const [, folder] = (scripted && /["'`]([^"'`\n]{0,500}?)\.claude\/dev-state\.json/.exec(source)) || [];
  if (folder === undefined || cwd === undefined) return reached;
  return [...reached, join(folder.startsWith("/") ? folder : join(cwd, folder), ".claude", "dev-state.json")];
}
