// What people do to a repository in mid-plan, for the seeded sequences. Each act may fail, as it would for them.
import { dirname, join } from "node:path";

/** `user` has the repository's folder, the shell's, and `sh`, which runs a line in the shell. `text` is new and unique. */
export const WRITING = {
  "write a file": (user, text) => user.sh(`echo wrote-${text} > ${text}.txt`),
  "edit a file with a merge driver": (user, text) => user.sh(`echo wrote-${text} >> conf.txt`),
  "write what a filter strips": (user, text) => user.sh(`printf 'cell\\noutput wrote-${text}\\n' >> notebook.txt`),
  "write into an ignored build folder": (user, text) =>
    user.sh(`mkdir -p src/build && echo wrote-${text} >> src/build/x.js`),
  "write into the gate's output": (user, text) => user.sh(`mkdir -p out && echo wrote-${text} >> out/mine.txt`),
  "write a secret": (user, text) => user.sh(`echo wrote-${text} >> .env`),
  commit: (user, text) => user.sh(`echo wrote-${text} > ${text}.txt && git add ${text}.txt && git commit -qm mine`),
};

export const MEDDLING = {
  async "move the repository"(user, text) {
    await relocate(user, "mv", join(user.top, text));
  },
  async "move the repository, and leave a link"(user, text) {
    const before = user.repo;
    await relocate(user, "mv", join(user.top, text));
    await user.sh(`ln -s '${user.repo}' '${before}'`);
  },
  async "copy the repository, and go on in the copy"(user, text) {
    const original = user.repo;
    await relocate(user, "cp -a", join(user.top, text));
    await user.leaveBehind(original);
  },
  async "copy the repository, and go on in the original"(user, text) {
    await user.sh(`cp -a '${user.repo}' '${join(user.top, text)}'`);
    await user.leaveBehind(join(user.top, text));
  },
  "move the worktree, and go along": (user, text) => moveWorktree(user, text, (to) => to),
  "move the worktree, and stay in the repository": (user, text) => moveWorktree(user, text, () => user.repo),
  async "delete the worktree"(user) {
    if (user.cwd !== user.repo) await user.sh(`rm -rf "$PWD"; cd '${user.repo}'`);
  },
  prune: (user) => user.sh(`git -C '${user.repo}' worktree prune`),
  lock: (user) => user.sh('git worktree lock "$PWD"'),
  switch: (user, text) => user.sh(`git switch -qc ${text}`),
  "switch to the base's commit": (user, text) => user.sh(`git switch -qc ${text} main`),
  detach: (user) => user.sh("git switch -q --detach"),
  stash: (user) => user.sh("git stash -qu"),
  "pop the stash": (user) => user.sh("git stash pop -q"),
  clean: (user) => user.sh("git clean -qfdx"),
  reset: (user) => user.sh("git reset -q --hard"),
  "reset a commit away": (user) => user.sh("git reset -q --hard HEAD~"),
  "rename the base": (user) => user.sh(`git -C '${user.repo}' branch -m main trunk`),
  "move the base on, and sync": (user) =>
    user
      .sh(`(cd '${user.repo}' && sed -i '1s/$/ base/' conf.txt notebook.txt && git commit -qam base)`)
      .then(() => user.runOurs("dev-loop sync")),
  "defer the first step": (user) => user.runOurs("dev-loop defer 1 --reason later"),
};

/** The shell goes along, if it was inside. */
async function relocate(user, how, to) {
  const from = user.repo;
  const inside = `${user.cwd}/`.startsWith(`${from}/`);
  const folder = inside ? to + user.cwd.slice(from.length) : to;
  await user.sh(`${how} '${from}' '${to}' && cd '${folder}'`);
  user.repo = to;
}

async function moveWorktree(user, text, shellGoesTo) {
  if (user.cwd === user.repo) return;
  const to = join(user.top, "away", text);
  await user.sh(`mkdir -p '${dirname(to)}' && mv "$PWD" '${to}' && cd '${shellGoesTo(to)}'`);
}
