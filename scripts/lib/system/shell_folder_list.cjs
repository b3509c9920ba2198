// The list of the empty folders that `shell_folder.ts` leaves behind, and their removal when the session ends.
// Plain CommonJS, because Claude Code gives a SessionEnd hook too little time to be compiled.
const fs = require("node:fs");
const { dirname, join } = require("node:path");
const { checkoutOf } = require("./checkout.cjs");

/** Each Claude Code process has its own list. Older versions do not tell a command their pid, and share one. */
function listOf(/** @type {{ commonDir: string }} */ { commonDir }, pid = "shared") {
  return join(commonDir, `dev-loop-emptied-${pid}`);
}

/** @param {{ root: string, commonDir: string }} worktree @param {string} shellFolder its top, or a folder in it */
function noteEmptied(worktree, shellFolder) {
  fs.appendFileSync(listOf(worktree, process.env.CLAUDE_PID), `${JSON.stringify([worktree.root, shellFolder])}\n`);
}

/** @param {{ cwd: string, reason?: string }} payload of the SessionEnd hook */
function removeEmptiedFolders({ cwd, reason }) {
  const shellLivesOn = reason === "clear" || reason === "resume";
  // An emptied folder outside the repository no longer leads to it, but the folder of the launch may.
  const checkouts = [cwd, process.env.CLAUDE_PROJECT_DIR ?? cwd].flatMap((folder) => checkoutOf(folder) ?? []);
  const pid = process.env.CLAUDE_PID ?? String(process.ppid);
  const list = checkouts.flatMap((checkout) => [listOf(checkout, pid), listOf(checkout)]).find(fs.existsSync);
  if (!list || shellLivesOn) return;

  const lines = fs.readFileSync(list, "utf8").trim().split("\n");
  fs.rmSync(list);
  for (const [root, shellFolder] of lines.map((line) => JSON.parse(line))) {
    try {
      for (let folder = shellFolder; folder.startsWith(root); folder = dirname(folder)) fs.rmdirSync(folder);
    } catch {
      // It is gone already, or has been put to use again.
    }
  }
}

module.exports = { noteEmptied, removeEmptiedFolders };
