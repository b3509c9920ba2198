// The one environment in which dev-loop starts other programs: git, gates, setup commands and model clients.

/** Inside a git hook or `git rebase --exec`, these point git at the caller's repository instead of the working folder. */
const GIT_LOCATION = [
  "GIT_DIR",
  "GIT_COMMON_DIR",
  "GIT_WORK_TREE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_NAMESPACE",
  "GIT_PREFIX",
];

/** Set when a verb is run by hand. It would make the project's own tsx ignore the project's tsconfig. */
const OUR_TSX = ["TSX_TSCONFIG_PATH"];

/** In `changes`, `undefined` removes a variable. */
export function cleanEnvironment(changes: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const environment = { ...process.env };
  for (const name of [...GIT_LOCATION, ...OUR_TSX]) delete environment[name];
  return { ...environment, ...changes };
}

/** For our own git calls, which never prompt, and never take the index lock just to look. */
export function gitEnvironment(changes: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return cleanEnvironment({ GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", ...changes });
}
