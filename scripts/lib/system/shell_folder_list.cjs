// Where `shell_folder.ts` notes the folders that it leaves behind. Plain CommonJS, because the hook launcher looks too.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { checkoutOf } = require("./checkout.cjs");

/** Each Claude Code process has its own list. @param {{ commonDir: string }} checkout */
function listOf({ commonDir }) {
  return join(commonDir, `dev-loop-emptied-${process.env.CLAUDE_PID ?? process.ppid}`);
}

/** The list of the session that ends in `cwd`, if it has one. @param {string} cwd */
function listAtEnd(cwd) {
  // An emptied folder outside the repository no longer leads to it, but the folder of the launch may.
  const checkouts = [cwd, process.env.CLAUDE_PROJECT_DIR ?? cwd].flatMap((folder) => checkoutOf(folder) ?? []);
  return checkouts.map(listOf).find(existsSync);
}

module.exports = { listAtEnd, listOf };
