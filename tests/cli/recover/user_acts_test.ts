// Seeded sequences in which a user writes, moves, copies, prunes, locks, switches, stashes, cleans and resets.
// Two things hold in each: all that they wrote and did not delete can still be found, and following `Next:` reaches
// the finish, or an exit 4, without visiting a state twice. `npm run test:long` plays 200; TEST_SEED=N starts at N.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { LONG, test } from "../../support/harness.ts";
import { seeded } from "../../support/invariants.ts";
import { planOf, withPlan } from "../../support/plan.ts";
import { place } from "../../support/sandbox.ts";
import { MEDDLING, WRITING } from "./user_acts.ts";

const FIRST_SEED = Number(process.env.TEST_SEED ?? 1);
const SEQUENCES = Number(process.env.TEST_SEQUENCES ?? (LONG ? 200 : 1));
const ROUNDS = 4;
const MAX_COMMANDS = 40;

const LINES = "one\ntwo\nthree\nfour\nfive\n";
const PROJECT = {
  files: {
    ".gitignore": "build/\nout/\n.env\n",
    ".gitattributes": "conf.txt merge=ours\nnotebook.txt filter=strip\n",
    "conf.txt": LINES,
    "notebook.txt": LINES,
  },
  plan: planOf("", "- **Depends on**: none"),
  flags: "--no-review --gate 'test=mkdir -p out && touch out/built'",
  before(repo) {
    repo.git("config", "merge.ours.driver", "true");
    repo.git("config", "filter.strip.clean", "sed /^output/d");
  },
};

function userOf({ box, repo, work }) {
  const user = {
    top: box.top,
    env: box.env,
    repo: repo.dir,
    cwd: work.dir,
    story: [],
    /** What they have written and not deleted. */
    texts: new Set(),
    /** The copies of the repository that they no longer work in, each with a listing of its files. */
    leftBehind: new Map(),
    /** Runs a line in their shell, which keeps its folder. */
    async sh(line) {
      check(existsSync(user.cwd), "their shell's folder is gone");
      const result = await place(user.cwd, box.env).sh(`${line}\ncode=$?; pwd -P > "$HOME/cwd"; exit $code`);
      user.cwd = box.at("home").read("cwd").trim() || user.repo;
      user.story.push(`$ ${line}\n${result.out}`);
      return result;
    },
    /** Runs a line for which dev-loop answers. */
    async runOurs(line) {
      const result = await user.sh(line);
      check(result.code !== 70 && !/^\s+at /m.test(result.out), "dev-loop crashed");
      const found = await textsFound();
      const lost = [...user.texts].filter((text) => !found.has(text));
      check(lost.length === 0, `lost: ${lost.join(", ")}`);
      for (const [folder, listing] of user.leftBehind) {
        check((await listingOf(folder)) === listing, `changed: ${folder}`);
      }
      return result;
    },
    leaveBehind: async (folder) => user.leftBehind.set(folder, await listingOf(folder)),
    /** Whatever is gone after their own act, they have deleted. */
    async act(name, act, text) {
      user.story.push(`# ${name}\n`);
      await act(user, text);
      // Their own git command in a copied worktree changes the original, which is not dev-loop's doing.
      for (const folder of user.leftBehind.keys()) await user.leaveBehind(folder);
      const found = await textsFound();
      user.texts = new Set([...user.texts, text].filter((written) => found.has(written)));
    },
    check,
  };

  function check(holds, what) {
    assert.ok(holds, `${what}\n${user.story.join("")}`);
  }

  async function listingOf(folder) {
    return (await box.at().sh(`find '${folder}' -type f -printf '%p %s %T@\\n' | sort`, 0)).stdout;
  }

  /** In files, or in a commit that a ref or the stash holds. A dangling object does not count, nor does a spare copy. */
  async function textsFound() {
    const { stdout } = await place(user.repo, box.env).sh(`
      grep -rhao 'wrote-text[0-9][0-9]' . '${box.top}/away'
      git log -p -m --text --format= --all $(git stash list --format=%H) | grep -ao '^+.*wrote-text[0-9][0-9]'`);
    return new Set(stdout.match(/text\d\d/g));
  }
  return user;
}

/**
 * The folder, its files and its ledger, and the repository's refs. Times and log names are left out.
 * Git may not refresh the index, which in a copied worktree is the original's.
 */
async function stateOf(user) {
  const { stdout } = await place(user.repo, user.env).sh(`
    cd '${user.cwd}'
    git --no-optional-locks status --porcelain --branch; git diff-files -p; git for-each-ref; git worktree list --porcelain
    cat .git .claude/dev-state.json | grep -vE '"(seconds|log|at|.*At)":'`);
  return `${user.cwd}\n${stdout}`;
}

async function play(seed, { box, repo, work }) {
  const user = userOf({ box, repo, work });
  const random = seeded(seed);
  let count = 10;
  const actOutOf = (acts) => {
    const entries = Object.entries(acts);
    const [name, act] = entries[Math.floor(random() * entries.length)];
    return user.act(name, act, `text${count++}`);
  };

  /** Runs `line`, and does what an agent does on its own. Returns the next line, or how the sequence has ended. */
  async function follow(line) {
    const { code, out, next } = await user.runOurs(line);
    const isVerb = /dev-loop [a-z]/.test(line);
    if (!isVerb) user.check(code === 0, "a Next: line did not run");
    if (line.includes("finish merge") && code === 0) return { end: "finished" };
    if (/conflicts (?:in|are unresolved)/.test(out)) {
      await user.sh("sed -i '/^[<=>]\\{7\\}/d' conf.txt notebook.txt && git add -u");
    } else if (/implement it|changed no file/.test(out) && !next.startsWith("cd ")) {
      await user.act("implement", WRITING["write a file"], `text${count++}`);
    } else if (isVerb && code === 4) {
      return { end: `exit 4: ${out.trim().split("\n").slice(-4).join(" | ")}` };
    }
    return { line: isVerb ? next : "dev-loop status" };
  }

  let line = "dev-loop start";
  for (let round = 0; round < ROUNDS; round++) {
    for (let commands = Math.floor(random() * 3); commands > 0 && !line.includes("finish merge"); commands--) {
      line = (await follow(line)).line ?? "dev-loop status";
    }
    await actOutOf(WRITING);
    await actOutOf(MEDDLING);
    if (random() < 0.3) await actOutOf(WRITING);
    line = "dev-loop status";
  }

  const visited = new Set();
  while (visited.size < MAX_COMMANDS) {
    const state = `${line}\n${await stateOf(user)}`;
    user.check(!visited.has(state), `went in a circle, back to: ${line}`);
    visited.add(state);
    const outcome = await follow(line);
    if (outcome.end) return outcome.end;
    line = outcome.line;
  }
  return user.check(false, `no end after ${MAX_COMMANDS} commands`);
}

for (let seed = FIRST_SEED; seed < FIRST_SEED + SEQUENCES; seed++) {
  test(`nothing is lost, and Next: leads on, with seed ${seed}`, async () => {
    // Neighbouring seeds would begin with the same numbers.
    const end = await withPlan(PROJECT, (sandbox) => play(seed * 1_000_003, sandbox));
    console.log(`NOTE seed ${seed}: ${end}`);
  });
}
