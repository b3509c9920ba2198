// Runs the real interactive `claude` in tmux, against a scripted model, and reads its screen.
import { execFileSync } from "node:child_process";
import { CLAUDE, claudeEnv, startModel } from "./claude.ts";
import { findProgram, isAlive, ROOT, until } from "./sandbox.ts";

export const TMUX = findProgram("tmux");

/** Claude Code refuses bypassPermissions to root, so where the tests run as root the session belongs to `nobody`. */
const USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** The answers that a user gave when they first launched Claude Code in this folder. */
function skipFirstRun(box, place) {
  const state = {
    hasCompletedOnboarding: true,
    bypassPermissionsModeAccepted: true,
    customApiKeyResponses: { approved: [claudeEnv({}).ANTHROPIC_API_KEY], rejected: [] },
    projects: { [place.dir]: { hasTrustDialogAccepted: true } },
  };
  box.at("home").write(".claude.json", JSON.stringify(state));
}

/** `body` gets the terminal. The files of `box` may have another owner meanwhile, so git works only afterwards. */
export async function withTerminal(box, place, { args = [], ...script }, body) {
  skipFirstRun(box, place);
  const model = await startModel(script);
  const env = {
    ...place.env,
    ...claudeEnv(model),
    TERM: "xterm-256color",
    TMPDIR: box.top,
    SHELL: findProgram("bash"),
  };
  const tmux = (...words) =>
    execFileSync(TMUX, ["-S", `${box.top}/tmux`, ...words], { cwd: place.dir, env, encoding: "utf8", ...USER });
  const screen = () => tmux("capture-pane", "-p", "-J");
  const terminal = {
    press: (key) => tmux("send-keys", key),
    /** Resolves to the screen, once it matches. */
    async shows(pattern) {
      await until(() => pattern.test(screen())).catch(() => {
        throw new Error(`The screen never showed ${pattern}:\n${screen()}`);
      });
      return screen();
    },
  };

  if (USER.uid) execFileSync("chown", ["-Rh", `${USER.uid}:${USER.gid}`, box.top]);
  tmux("new-session", "-d", "-x", "160", "-y", "60", CLAUDE, "--plugin-dir", ROOT, ...args);
  try {
    return await body(terminal);
  } finally {
    const pid = tmux("display-message", "-p", "#{pane_pid}");
    tmux("kill-server");
    await until(() => !isAlive(pid));
    await model.close();
    if (USER.uid) execFileSync("chown", ["-Rh", "0:0", box.top]);
  }
}
