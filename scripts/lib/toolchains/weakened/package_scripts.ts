// Works out which package scripts a call of npm, pnpm, yarn, bun, deno or a task runner starts, in which workspaces.
import { posix } from "node:path";
import type { FileTree } from "./finding.ts";
import { asRecord, parseJson } from "./sections.ts";

export interface Script {
  file: string;
  key: "scripts" | "tasks";
  name: string;
  command: string;
}

const FOLDER_FLAG = /^(?:-C|--prefix|--cwd|--dir|--directory)$/;
const CHOICE_FLAG = /^(?:-F|--filter|--workspace|workspace)$/;
const EVERY_PACKAGE = /^(?:-r|-ws|--recursive|--workspaces|workspaces|turbo|nx|lerna)$/;
const SUBCOMMAND = /^(?:run|run-script|run-many|task|workspaces?|foreach|affected)$/;

/** Where a command that starts in `dir` does its work. */
export function folderOf(words: string[], dir: string): string {
  const flag = words.findIndex((word) => FOLDER_FLAG.test(word));
  return flag < 0 ? dir : posix.join(dir, words[flag + 1] ?? ".").replace(/\/$/, "");
}

/** `packages` are the package.json files below the root. */
export function scriptsRunBy(
  [manager = "", ...given]: string[],
  from: string,
  tree: FileTree,
  packages: string[],
): Script[] {
  const own = given.includes("--") ? given.slice(0, given.indexOf("--")) : given;
  // To pnpm, -w means the root.
  const words = own.map((word) => (manager === "npm" && word === "-w" ? "--workspace" : word));
  const follows = (flag: RegExp, index: number): boolean => flag.test(words[index - 1] ?? "");
  const choices = words.filter((_, index) => follows(CHOICE_FLAG, index));
  const operands = words.filter(
    (word, index) => !word.startsWith("-") && !follows(FOLDER_FLAG, index) && !follows(CHOICE_FLAG, index),
  );
  // `bun test` and `deno test` are runners of their own, not scripts.
  if ((manager === "bun" && operands[0] === "test") || (manager === "deno" && operands[0] !== "task")) return [];
  const named = operands.filter((word) => !SUBCOMMAND.test(word));
  const takesOne = /^(?:npm|pnpm|yarn|bun|deno)$/.test(manager);
  const names = takesOne ? named.slice(0, 1) : named.flatMap((word) => word.split(","));

  const dir = folderOf(words, from);
  const isWide = choices.length > 0 || [manager, ...words].some((word) => EVERY_PACKAGE.test(word));
  const members = isWide ? packages.filter((file) => dir === "." || file.startsWith(`${dir}/`)) : [];
  const isChosen = (file: string, choice: string): boolean =>
    file.startsWith(posix.join(dir, choice, "/")) || parseJson(tree.read(file)).name === choice;
  // A choice that we cannot resolve, such as a glob, stands for every package.
  const chosen = choices.map((choice) => members.filter((file) => isChosen(file, choice)));
  const files = chosen.length > 0 && chosen.every((some) => some.length > 0) ? chosen.flat() : members;
  if (files.length === 0) files.push(posix.join(dir, manager === "deno" ? "deno.json" : "package.json"));

  const key = manager === "deno" ? "tasks" : "scripts";
  return files.flatMap((file) => {
    const scripts = asRecord(parseJson(tree.read(file))[key]);
    return names
      .flatMap((name) => matching(name, Object.keys(scripts)))
      .flatMap((name) => [`pre${name}`, name, `post${name}`])
      .flatMap((name) => (typeof scripts[name] === "string" ? [{ file, key, name, command: scripts[name] }] : []));
  });
}

/** `test:*` and `/^test:/` name several scripts, and `npm t` is `npm test`. */
function matching(name: string, scripts: string[]): string[] {
  if (!/\*|^\/.*\/$/.test(name)) return [name === "t" ? "test" : name];
  const part = /[\w:-]+/.exec(name)?.[0] ?? "";
  return scripts.filter((script) => (name.startsWith("*") ? script.includes(part) : script.startsWith(part)));
}
