// What there is of dev-loop on this machine: what `dev-loop install` has put in the user's home, and other copies.
// Claude Code puts the plugin's command last on the PATH, so any other one wins there, and the hooks and the verbs may
// then be of different versions.
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { CLAUDE_HOME } from "../system/environment.ts";
import { command } from "../system/rules/text.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";
import { installedCopies, readJson } from "./terminal_command.cjs";

export const USER_SETTINGS = join(CLAUDE_HOME, "settings.json");
export const FINDER = join(CLAUDE_HOME, "dev-loop", "terminal_command.cjs");
export const LINK = join(homedir(), ".local", "bin", "dev-loop");
export const STATUS_LINE = { type: "command", command: command("node", FINDER, "status_line") };

export function isLinked(): boolean {
  return lstatSync(LINK, { throwIfNoEntry: false })?.isSymbolicLink() === true && readlinkSync(LINK) === FINDER;
}

interface Copy {
  /** Its command, or its folder. */
  path: string;
  root: string;
  version: string | undefined;
}

export const OUR_VERSION = versionAt(PLUGIN_ROOT);

function versionAt(root: string): string | undefined {
  return readJson(join(root, ".claude-plugin", "plugin.json")).version;
}

/** In the order of the PATH. The command that `dev-loop install` makes is no copy: it runs the plugin. */
function copiesOnPath(): Copy[] {
  const commands = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "dev-loop"));
  return commands.filter(existsSync).flatMap((path) => {
    const program = realpathSync(path);
    const root = dirname(dirname(program));
    return basename(program) === "terminal_command.cjs" ? [] : { path, root, version: versionAt(root) };
  });
}

export function otherCopies(): Copy[] {
  const roots = installedCopies()
    .filter(existsSync)
    .map((folder) => realpathSync(folder));
  const all = [...roots.map((root) => ({ path: root, root, version: versionAt(root) })), ...copiesOnPath()];
  const byRoot = new Map(all.map((copy) => [copy.root, copy]));
  byRoot.delete(PLUGIN_ROOT);
  return [...byRoot.values()];
}

/** For a hook, which runs in the plugin: an older copy's `doctor` would not notice the plugin. */
export function overrideWarning(): string[] {
  const [first] = copiesOnPath();
  if (!first?.version || first.version === OUR_VERSION) return [];
  const clash = `${first.path} is dev-loop ${first.version}, and runs in place of this plugin's ${OUR_VERSION}`;
  return [`Tell the user: ${clash}. Once it is removed, \`dev-loop install\` makes one that follows the plugin.`];
}
