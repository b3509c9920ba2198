// Opens a review round: picks the reviewers, and writes each one's packet where it can read it without a prompt.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { mainRoot } from "../ledger/paths.ts";
import { fingerprintOf } from "../ledger/rules/evidence.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { readIfExists } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { PLUGIN_ROOT } from "../system/plugin_root.cjs";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { diffOf } from "../worktree/diff.ts";
import { packetText } from "./rules/packet.ts";
import { pickPerspectives } from "./rules/perspectives.ts";
import { allRounds, isComplete, reviewSettings } from "./rules/verdict.ts";

const CATALOG = join(PLUGIN_ROOT, "skills", "step", "perspectives");
const OWN_CATALOG = ".claude/dev-perspectives";

export function packetPath({ root }: OpenPlan, round: Round, perspective: string): string {
  return join(root, SCRATCH, "review", round.id, `${perspective}.txt`);
}

export function reviewerPrompt(work: OpenPlan, round: Round, perspective: string): string {
  return `Your ${perspective} review packet is the file ${packetPath(work, round, perspective)} (read it to its end).`;
}

function checklistsIn(folder: string): [string, string][] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[\w-]+\.md$/.test(name)) : [];
  return names.map((name) => [name.slice(0, -3), join(folder, name)]);
}

/** The main checkout's come last and win, since a repository that ignores `.claude/` has them nowhere else. */
function ownChecklists(work: OpenPlan): Map<string, string> {
  return new Map([work.root, mainRoot(work) ?? work.root].flatMap((root) => checklistsIn(join(root, OWN_CATALOG))));
}

export async function newRound(work: OpenPlan, step: Step, base: string, tree: string): Promise<Round> {
  const { paths, diff } = await diffOf(work, base, tree);
  if (paths.length === 0) {
    throw new CliError(EXIT.refused, `Cannot review step ${step.id}: the diff is empty`, "dev-loop status");
  }
  const given = reviewSettings(work.ledger).perspectives;
  const picked = given.length > 0 ? given : pickPerspectives(paths, diff, [...ownChecklists(work).keys()]);
  // Whoever objected last time checks the fix.
  const objectors = Object.entries(step.evidence?.rounds.at(-1)?.reports ?? {}).filter(([, found]) => found.length > 0);
  const perspectives = [...new Set([...picked, ...(given.length > 0 ? [] : objectors.map(([name]) => name))])];
  const id = randomBytes(4).toString("hex");
  const fingerprint = fingerprintOf(work.ledger, tree, step);
  return { id, stepId: step.id, fingerprint, base, tree, perspectives, reports: {}, malformed: {}, fruitlessCalls: 0 };
}

/** Writes the packets that are not there, so a round survives `git clean`. */
export async function writePackets(work: OpenPlan, step: Step, round: Round): Promise<void> {
  const due = round.perspectives.filter((perspective) => !existsSync(packetPath(work, round, perspective)));
  if (due.length === 0) return;
  const checklists = new Map([...checklistsIn(CATALOG), ...ownChecklists(work)]);
  const unknown = due.find((perspective) => !checklists.has(perspective));
  if (unknown !== undefined) {
    const why = `Cannot review: review.perspectives names "${unknown}", but there is no ${OWN_CATALOG}/${unknown}.md`;
    throw new CliError(EXIT.usage, `${why}. Known: ${listed([...checklists.keys()], 30)}`);
  }
  const earlier = allRounds(step).filter(({ id }) => id !== round.id);
  const previous = earlier.findLast(isComplete)?.tree;
  // Git may have collected that tree since.
  const kept = previous && (await tryGit(work.root)`cat-file -e ${previous}`).ok;
  const since = kept ? (await diffOf(work, previous, round.tree)).diff : undefined;
  const material = { ...work, step, ...(await diffOf(work, round.base, round.tree)), earlier, since };
  for (const perspective of due) {
    const path = packetPath(work, round, perspective);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, packetText(perspective, readIfExists(checklists.get(perspective) ?? "") ?? "", material));
  }
}
