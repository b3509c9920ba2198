// The list of the empty folders that `shell_folder.ts` leaves behind, and their removal when the session ends.
// Plain CommonJS, because Claude Code gives a SessionEnd hook too little time to be compiled.
const fs = require("node:fs");
const { join } = require("node:path");
const { checkoutOf } = require("./checkout.cjs");

/** Each Claude Code process has its own list. Older versions do not tell a command their pid, and share one. */
function listOf(/** @type {{ commonDir: string }} */ { commonDir }, pid = "shared") {
  return join(commonDir, `dev-loop-emptied-${pid}`);
}

/** @param {{ root: string, commonDir: string }} worktree */
function noteEmptied(worktree) {
  fs.appendFileSync(listOf(worktree, process.env.CLAUDE_PID), `${worktree.root}\0`);
}

/** @param {{ cwd: string, reason?: string }} payload of the SessionEnd hook */
function removeEmptiedFolders({ cwd, reason }) {
  const shellLivesOn = reason === "clear" || reason === "resume";
  // An emptied folder outside the repository no longer leads to it, but the folder of the launch may.
  const checkouts = [cwd, process.env.CLAUDE_PROJECT_DIR ?? cwd].flatMap((folder) => checkoutOf(folder) ?? []);
  const pid = process.env.CLAUDE_PID ?? String(process.ppid);
  const list = checkouts.flatMap((checkout) => [listOf(checkout, pid), listOf(checkout)]).find(fs.existsSync);
  if (!list || shellLivesOn) return;

  const folders = fs.readFileSync(list, "utf8").split("\0").filter(fs.existsSync);
  fs.rmSync(list);
  for (const folder of folders.filter(holdsNothing)) fs.rmSync(folder, { recursive: true });
}

/** Empty files and folders do not count: the Bash sandbox makes some to mount on. @param {string} path @returns {boolean} */
function holdsNothing(path) {
  const stats = fs.lstatSync(path);
  return stats.isDirectory() ? fs.readdirSync(path).every((name) => holdsNothing(join(path, name))) : stats.size === 0;
}

module.exports = { noteEmptied, removeEmptiedFolders };
