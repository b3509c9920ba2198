// Gathers what a round's reviewers need to know, with our checklists and the project's own, and writes each one's packet.
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { mainRoot } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import { readIfExists } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";
import { diffOf } from "../worktree/diff.ts";
import { packetFiles, packetPath, partsOf } from "./packet_files.ts";
import { type Material, packetText } from "./rules/packet.ts";
import { checklistsFor } from "./rules/perspectives.ts";
import { allRounds, isComplete, missingFrom, reviewSubjectOf } from "./rules/verdict.ts";

/** Writes the packets that are needed and not there, so a round survives `git clean`. */
export async function writePackets(work: OpenPlan, round: Round): Promise<void> {
  const due = missingFrom(round).filter((perspective) => packetFiles(work, round, perspective).length === 0);
  if (due.length === 0) return;
  const material = await materialFor(work, round);
  for (const perspective of due) {
    const checklists = checklistsFor(perspective, round.perspectives).map((name) => checklistText(work, name));
    const pathOf = (part: number): string => packetPath(work, round, perspective, part);
    const parts = partsOf(packetText(perspective, checklists.join("\n"), material), pathOf);
    mkdirSync(dirname(pathOf(0)), { recursive: true });
    // The first part goes last, so that a packet is never found without its end.
    for (const [index, part] of [...parts.entries()].reverse()) writeFileSync(pathOf(index), part);
  }
}

async function materialFor(work: OpenPlan, round: Round): Promise<Material> {
  const { root, ledger } = work;
  const step = reviewSubjectOf(ledger, round);
  return {
    root,
    ledger,
    step,
    round,
    background: (await acceptedPlan(work)).background,
    ...(await diffOf(work, round.base, round.tree)),
    since: await changeSinceLastRound(work, step, round),
    earlierCommits: await earlierCommitsText(work, step),
    mendedMerges: round.stepId === undefined ? await mendedMergesText(work) : "",
  };
}

async function changeSinceLastRound(work: OpenPlan, step: Step, round: Round): Promise<string> {
  const last = allRounds(step).findLast((other) => other.id !== round.id && isComplete(other));
  // On another base, the difference would be other steps' work. Git may also have collected that tree since.
  if (last?.base !== round.base || !(await tryGit(work.root)`cat-file -e ${last.tree}`).ok) return "";
  return (await diffOf(work, last.tree, round.tree)).diff;
}

async function earlierCommitsText({ root }: OpenPlan, { earlierCommits = [] }: Step): Promise<string> {
  const texts: string[] = [];
  for (const commit of earlierCommits) {
    const { ok, stdout } = await tryGit(root)`diff-tree -r --abbrev --stat=120,80,40 --format='%h %s' ${commit}`;
    texts.push(ok ? stdout.trimEnd() : commit);
  }
  return texts.join("\n\n");
}

const CATALOG = join(PLUGIN_ROOT, "skills", "step", "perspectives");
const OWN_CATALOG = ".claude/dev-perspectives";

/** Each name with its file. */
function checklistsIn(folder: string): [string, string][] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[\w-]+\.md$/.test(name)) : [];
  return names.map((name) => [name.slice(0, -".md".length), join(folder, name)]);
}

/** The main checkout's come last and win, since a repository that ignores `.claude/` has them nowhere else. */
export function ownChecklists(work: OpenPlan): Map<string, string> {
  return new Map([work.root, mainRoot(work) ?? work.root].flatMap((root) => checklistsIn(join(root, OWN_CATALOG))));
}

export function allChecklists(work: OpenPlan): Map<string, string> {
  return new Map([...checklistsIn(CATALOG), ...ownChecklists(work)]);
}

function checklistText(work: OpenPlan, perspective: string): string {
  const checklists = allChecklists(work);
  const path = checklists.get(perspective);
  if (path) return (readIfExists(path) ?? "").trim();
  const why = `review.perspectives names "${perspective}", but there is no ${OWN_CATALOG}/${perspective}.md`;
  throw new CliError(EXIT.usage, `Cannot review: ${why}. Known: ${listed([...checklists.keys()], 30)}`);
}

async function mendedMergesText({ root, ledger }: OpenPlan): Promise<string> {
  const texts: string[] = [];
  for (const { commit, from, files } of ledger.mendedMerges ?? []) {
    const title = `Merge ${commit.slice(0, 7)} of ${from}, mended by hand in: ${files.join(", ")}`;
    // From git's own result, conflict markers included, to what was committed.
    const { stdout } = await tryGit(root)`show --remerge-diff --format= --no-color --no-ext-diff ${commit}`;
    texts.push(`${title}\n${stdout.trimEnd()}`);
  }
  return texts.join("\n\n");
}
