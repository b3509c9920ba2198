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
  "GIT_GRAFT_FILE",
  "GIT_SHALLOW_FILE",
  "GIT_QUARANTINE_PATH",
];

/** Set when a verb is run by hand. It would make the project's own tsx ignore the project's tsconfig. */
const OUR_TSX = ["TSX_TSCONFIG_PATH"];

/** In `changes`, `undefined` removes a variable. */
export function cleanEnvironment(changes: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const environment = { ...process.env };
  for (const name of [...GIT_LOCATION, ...OUR_TSX]) delete environment[name];
  return { ...environment, ...changes };
}

/** These change how git reads our arguments, or what it prints. */
const GIT_BEHAVIOUR = /^GIT_(?:\w+_PATHSPECS|TRACE\w*|CURL_VERBOSE|DIFF_OPTS|EXTERNAL_DIFF|CONFIG|ATTR_SOURCE)$/;

/** Settings that change what git prints or how far a command reaches. Hooks, signing, identity and filters stay the user's. */
const PINNED_SETTINGS = [
  "color.ui=never",
  "color.branch=never",
  "color.diff=never",
  "color.grep=never",
  "color.status=never",
  "column.ui=never",
  "core.quotePath=false",
  "diff.ignoreSubmodules=untracked",
  "diff.mnemonicPrefix=false",
  "diff.noprefix=false",
  "diff.orderFile=/dev/null",
  "diff.relative=false",
  "diff.renames=true",
  "diff.submodule=short",
  "diff.suppressBlankEmpty=false",
  "grep.column=false",
  "grep.fullName=false",
  "grep.lineNumber=false",
  "grep.patternType=basic",
  "i18n.commitEncoding=UTF-8",
  "i18n.logOutputEncoding=UTF-8",
  "log.decorate=false",
  "log.follow=false",
  "log.showRoot=true",
  "log.showSignature=false",
  "pull.twohead=ort",
  "status.branch=false",
  "status.showStash=false",
  "status.showUntrackedFiles=normal",
  "submodule.recurse=false",
];

/** For our own git calls. They never prompt, never take the index lock just to look, and answer in English. */
export function gitEnvironment(changes: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const environment = cleanEnvironment();
  for (const name of Object.keys(environment)) {
    if (GIT_BEHAVIOUR.test(name)) delete environment[name];
  }
  // This is how `git -c` hands settings on. They win over every file, and the last one wins.
  const settings = [environment.GIT_CONFIG_PARAMETERS, ...PINNED_SETTINGS.map((setting) => `'${setting}'`)];
  return {
    ...environment,
    GIT_CONFIG_PARAMETERS: settings.filter(Boolean).join(" "),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    // Unlike LC_ALL, it leaves the character set alone, which the user's hooks may need.
    LANGUAGE: "en",
    ...changes,
  };
}
