// Finds the git checkout around a path by reading `.git`, without starting git.
// Plain CommonJS, because the hook launcher needs it before any package is loaded.
const fs = require("node:fs");
const { dirname, join, resolve } = require("node:path");

/** @typedef {{ root: string, gitDir: string, commonDir: string }} Checkout */

/** @param {string} path @returns {Checkout | undefined} */
function checkoutOf(path) {
  for (let root = path; ; root = dirname(root)) {
    const dotGit = join(root, ".git");
    if (fs.existsSync(dotGit)) {
      const gitDir = realPath(fs.statSync(dotGit).isDirectory() ? dotGit : resolve(root, pointerIn(dotGit)));
      const common = join(gitDir, "commondir");
      return { root, gitDir, commonDir: fs.existsSync(common) ? resolve(gitDir, pointerIn(common)) : gitDir };
    }
    if (root === dirname(root)) return undefined;
  }
}

/** Through a symlink, one folder would pass for two. A path that leads nowhere stays as it is. @param {string} path */
function realPath(path) {
  return fs.existsSync(path) ? fs.realpathSync.native(path) : path;
}

/** @param {string} file */
function pointerIn(file) {
  return fs.readFileSync(file, "utf8").replace(/^gitdir: |[\r\n]+$/g, "");
}

/** The slugs of the repository's plans. @param {Checkout} checkout @returns {string[]} */
function slugsOf({ commonDir }) {
  const plans = join(commonDir, "dev-loop", "plans");
  return fs.existsSync(plans) ? fs.readdirSync(plans) : [];
}

module.exports = { checkoutOf, pointerIn, realPath, slugsOf };
