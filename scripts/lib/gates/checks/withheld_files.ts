// Objects to what should not slip into a commit: a secret, a very large file, or a link out of the repository.
// `working_tree.ts` keeps a step's files out of its tree by their names and sizes. Their content is read only here.
import type { Objection } from "../../../../schema/gates.ts";
import { git, gitList } from "../../system/git.ts";
import { secretsIn } from "../../system/secrets.ts";
import { MAX_FILE_BYTES, reasonToWithhold, reasonToWithholdLink } from "../../worktree/rules/withheld_files.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

/** The scanner has a rule for `.npmrc` alone. All other files are read as one text, since each scan has a fixed cost. */
const SCANS = { text: ".", ".npmrc": ":(glob)**/.npmrc" };

interface ChangedFile {
  path: string;
  id: string;
  bytes: number;
  isLink: boolean;
  isNew: boolean;
}

export async function withheldFiles({ work, tree, from, inHistory = [] }: CheckInput): Promise<CheckOutput> {
  const inTree = await withheldBetween(work.root, from, tree.hash);
  const onlyInTree = inTree.filter(({ key }) => !inHistory.some((other) => other.key === key));
  return { objections: [...inHistory, ...onlyInTree] };
}

/** What the tree `to` has gained of that kind since `from`: one objection for each file. */
export async function withheldBetween(root: string, from: string, to: string): Promise<Objection[]> {
  const files = await changedFiles(root, from, to);
  const large = files.filter(({ bytes }) => bytes > MAX_FILE_BYTES);
  const secrets = await addedSecrets(root, [from, to], large);
  const objections = [];
  for (const { path, id, bytes, isLink, isNew } of files) {
    const isRead = isLink || (secrets.length > 0 && bytes <= MAX_FILE_BYTES);
    const content = isRead ? await git(root)`cat-file blob ${id}` : "";
    if (isLink) objections.push(reasonToWithholdLink(path, content));
    else objections.push(secretAmong(secrets, path, content) ?? (isNew ? reasonToWithhold(path, bytes) : undefined));
  }
  return objections.filter((objection) => objection !== undefined);
}

async function changedFiles(root: string, from: string, to: string): Promise<ChangedFile[]> {
  const pathsOf = async (filter: string): Promise<Set<string>> =>
    new Set(await gitList(root)`diff-tree -r -z --name-only --diff-filter=${filter} ${from} ${to}`);
  const changed = await pathsOf("AMT");
  if (changed.size === 0) return [];
  const added = await pathsOf("A");
  return (await gitList(root)`ls-tree -r -z --long ${to}`).flatMap((entry) => {
    const [, mode, id = "", size, path = ""] = /^(\d+) blob (\w+) +(\d+)\t(.*)/s.exec(entry) ?? [];
    const file = { path, id, bytes: Number(size), isLink: mode === "120000", isNew: added.has(path) };
    return changed.has(path) ? [file] : [];
  });
}

/** One that was only moved, or whose line was reformatted, is in the history already. */
async function addedSecrets(root: string, trees: string[], unread: ChangedFile[]): Promise<string[]> {
  const exclusions = unread.map(({ path }) => `:(exclude,literal)${path}`);
  const secrets: string[] = [];
  for (const [name, pathspec] of Object.entries(SCANS)) {
    // With --text, an attribute such as `*.json -diff` hides nothing.
    const patch = (await git(root)`diff-tree -r -p -U0 --text ${trees} -- ${pathspec} ${exclusions}`).split("\n");
    const linesWith = (sign: string): string =>
      patch.flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : [])).join("\n");
    const removed = linesWith("-");
    secrets.push(...(await secretsIn(linesWith("+"), name)).filter((secret) => !removed.includes(secret)));
  }
  return secrets;
}

/** The message says where the secret is, and never what: a waiver's commit repeats it. */
function secretAmong(secrets: string[], path: string, content: string): Objection | undefined {
  const secret = secrets.find((candidate) => content.includes(candidate));
  if (secret === undefined) return undefined;
  const line = content.slice(0, content.indexOf(secret)).split("\n").length;
  return { key: `file:${path}`, message: `${path} seems to hold a secret, in line ${line}` };
}
