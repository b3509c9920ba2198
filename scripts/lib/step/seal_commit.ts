// Binds a commit's trailers to its files, so that they vouch for nothing once the commit is amended.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { OpenPlan } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { git, gitLine, isPushed } from "../system/git.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import { readCommits } from "./history.ts";
import { patchIdOf } from "./patch_id.ts";
import { trailerLines, trailersIn } from "./rules/trailers.ts";
import { signingGit } from "./signing.ts";

interface Content {
  tree: string;
  /** The first parent. */
  parent: string;
}

/** Adds the last trailers to a message that ends in ours. Those of an earlier sealing are replaced. */
export async function sealMessage(
  { root, ledger }: OpenPlan,
  message: string,
  { tree, parent }: Content,
): Promise<string> {
  const isStep = trailersIn(message, "Step").length > 0;
  const seal = trailerLines({
    Patch: isStep ? [await patchIdOf(root, parent, tree)] : [],
    Tree: [await gitLine(root)`rev-parse ${tree}^{tree}`],
  });
  const unsealed = message.replace(/^Dev-Loop-(?:Patch|Tree): .*\n?/gm, "").trimEnd();
  const signoff = ledger.signoff ? await signoffLine(root) : "";
  return `${unsealed}\n${seal}${unsealed.includes(signoff.trim()) ? "" : signoff}`;
}

/** As `git commit --signoff` writes it. `git commit-tree` has no such flag. */
async function signoffLine(root: string): Promise<string> {
  const identity = await gitLine(root)`var GIT_COMMITTER_IDENT`;
  return `Signed-off-by: ${identity.slice(0, identity.lastIndexOf(">") + 1)}\n`;
}

/**
 * Gives HEAD another message, and `paths` as they are staged. The user's hooks do not run: they have seen these files
 * already, and a second run could change them. Returns git's complaint, if it has one.
 */
export async function rewriteHead(work: OpenPlan, message: string, paths: string[] = []): Promise<string | undefined> {
  const { root } = work;
  const tree = await treeOfHeadWith(root, paths);
  const input = await sealMessage(work, message, { tree, parent: "HEAD^" });
  try {
    const { ok, stderr } = await signingGit(work, { input })`
      -c core.hooksPath=/dev/null commit --amend --only --allow-empty --cleanup=whitespace -F - -- ${paths}`;
    return ok ? undefined : oneLine(stderr);
  } catch (error) {
    // The commit holds the verified files either way, so a signer's trouble does not undo that.
    if (error instanceof CliError) return oneLine(error.message);
    throw error;
  }
}

async function treeOfHeadWith(root: string, paths: string[]): Promise<string> {
  if (paths.length === 0) return "HEAD";
  const folder = mkdtempSync(join(tmpdir(), "dev-loop-"));
  const index = { env: { GIT_INDEX_FILE: join(folder, "index") } };
  try {
    const input = await git(root)`--literal-pathspecs ls-files --stage -z -- ${paths}`;
    await git(root, index)`read-tree HEAD`;
    await git(root, { ...index, input })`update-index -z --index-info`;
    return await gitLine(root, index)`write-tree`;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** For an accepted HEAD. A git hook may have reformatted the plan file, or others under a waiver, after the sealing. */
export async function resealHead(work: OpenPlan): Promise<void> {
  const [head] = await readCommits(work.root, "-1", "HEAD");
  if (head?.binding !== "rebased" && head?.binding !== "amended") return;
  if (await isPushed(work.root, "HEAD")) return;
  const complaint = await rewriteHead(work, head.message);
  if (complaint) say(`Warning: a git hook changed the commit, and its trailers could not be updated: ${complaint}`);
}
