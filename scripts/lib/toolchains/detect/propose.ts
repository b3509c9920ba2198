// Turns a repository's manifests into one proposal: safe gates, a setup command, and what to know before using them.
import { clip, listed } from "../../system/rules/text.ts";
import { PROJECT_MARKERS } from "../ecosystems.ts";
import { pathIn } from "../project_files.ts";
import { checkingFormOf, hazardBehind } from "./hazards.ts";
import {
  type Detected,
  foldersIn,
  GATE_KINDS,
  type GateKind,
  inFolder,
  isShared,
  present,
  type ProjectOnDisk,
  within,
} from "./project.ts";
import { RECIPES, taskRunners } from "./recipes.ts";
import { scriptsBehind, scriptsIn } from "./scripts.ts";

interface Proposal {
  gates: Record<string, string>;
  /** By gate: the project's own command that rewrites files, of which the gate is the checking form. */
  fixes: Record<string, string>;
  setup: string | null;
  /** The manifests that no proposed gate covers. */
  uncovered: string[];
  warnings: string[];
}

/** One manifest, and what its recipe makes of it. */
interface Part extends Detected {
  ecosystem: string;
  folder: string;
  manifest: string;
}

const DEPTH = 2;
/** Manifests here seldom belong to the product, or need a device or a server. They are named, and get no gates. */
const SIDELINES =
  /(?:^|\/)(?:docs?|website|(?:example|sample|demo|template|test|tool|playground)s?|bench\w*|e2e|fuzz|android|ios)(?:\/|$)/;
/** With more, the repository is a collection, and only a person knows which of them matter. */
const MAX_SUBPROJECTS = 6;

export function propose(project: ProjectOnDisk): Proposal {
  const proposal: Proposal = { gates: {}, fixes: {}, setup: null, uncovered: [], warnings: [] };
  const folders = foldersIn(project, ".", DEPTH);
  const all = folders.flatMap((folder) => partsIn(project, folder));
  const parts = all.filter((part) => !all.some((other) => isMember(part, other)));
  const atTop = parts.filter(({ folder }) => folder === ".");
  const below = parts.filter(({ folder }) => folder !== "." && !SIDELINES.test(folder));

  const covered = atTop.filter((part) => addGates(project, proposal, part, GATE_KINDS));
  const gaps = GATE_KINDS.filter((kind) => !(kind in proposal.gates));
  const targets = taskRunners(project, { isAlone: covered.length + below.length === 0 });
  const hasTargets = addGates(project, proposal, { gates: targets, ecosystem: "make", folder: "." }, gaps);
  if (hasTargets) covered.push(...atTop);

  // A script at the top often does no more than call those of the folders.
  const reached = new Map(GATE_KINDS.map((kind) => [kind, foldersReached(project, proposal.gates[kind])]));
  for (const part of below) {
    const wanted = GATE_KINDS.filter((kind) => !reached.get(kind)!.has(part.folder));
    const hasOwn = below.length <= MAX_SUBPROJECTS && addGates(project, proposal, part, wanted);
    if (hasOwn || wanted.length < GATE_KINDS.length) covered.push(part);
  }
  const setups = [...new Set([...atTop, ...covered])].flatMap(({ folder, setup }) =>
    present(setup).map((line) => (folder === "." ? line : `(${inFolder(folder, line)})`)),
  );
  proposal.setup = setups.join(" && ") || null;

  const isCovered = (part: Part): boolean =>
    covered.some(
      (other) => other === part || (isMember(part, other) && !isPassedOver(project, part, reached.get("test")!)),
    );
  proposal.uncovered = all.filter((part) => !isCovered(part)).map(({ manifest }) => manifest);
  return { ...proposal, warnings: [...new Set([...proposal.warnings, ...warningsAbout(proposal, parts)])] };
}

/** A manifest that no recipe reads is a part without gates. */
function partsIn(project: ProjectOnDisk, folder: string): Part[] {
  const here = within(project, folder);
  const names = here.list(".");
  const known = Object.entries(RECIPES).flatMap(([ecosystem, { manifests, read }]) => {
    const [name] = manifests.flatMap((pattern) => names.filter((name) => pattern.test(name)));
    if (!name || (folder !== "." && here.ignores(name))) return [];
    return [{ ...read(here, name, project), ecosystem, folder, manifest: pathIn(folder, name) }];
  });
  const patterns = Object.values(RECIPES).flatMap(({ manifests }) => manifests);
  const others = names
    .filter((name) => PROJECT_MARKERS.includes(name) && !patterns.some((pattern) => pattern.test(name)))
    .filter((name) => isShared(here, name))
    .map((name) => ({ gates: {}, members: true, ecosystem: name, folder, manifest: pathIn(folder, name) }));
  return [...known, ...others];
}

function isMember(part: Part, { ecosystem, folder, members }: Part): boolean {
  if (!members || part.ecosystem !== ecosystem || part.folder === folder) return false;
  if (members === true) return folder === "." || part.folder.startsWith(`${folder}/`);
  return members.some((member) => pathIn(folder, member) === part.folder);
}

/** A workspace's package has tests, and the test gate runs only those of others, as with `--filter web`. */
function isPassedOver(project: ProjectOnDisk, { folder }: Part, tested: Set<string>): boolean {
  return tested.size > 0 && !tested.has(folder) && scriptsIn(project, folder).has("test");
}

/** The folders below the top in which a gate runs something. */
function foldersReached(project: ProjectOnDisk, line = ""): Set<string> {
  const commands = scriptsBehind(project, line).flatMap((script) => script.commands);
  return new Set(commands.map(({ folder }) => folder).filter((folder) => folder !== "."));
}

/** For each of `kinds`, adds the first candidate that is safe. False where there was none. */
function addGates(
  project: ProjectOnDisk,
  { gates, fixes, warnings }: Proposal,
  part: Omit<Part, "manifest">,
  kinds: readonly GateKind[],
): boolean {
  const before = Object.keys(gates).length;
  for (const kind of kinds) {
    const lines = present(part.gates[kind]).map((line) => inFolder(part.folder, line));
    const safe = lines.find((line) => !hazardBehind(project, line));
    const name = freeName(gates, kind, part);
    if (safe) gates[name] = safe;
    const [first] = lines;
    if (safe || !first) continue;
    const checking = kind === "lint" && part.exec && checkingFormOf(project, first, part.exec);
    if (checking) {
      gates[name] = checking;
      fixes[name] = first;
    } else {
      const { why, command } = hazardBehind(project, first)!;
      warnings.push(`\`${first}\` is left out: it ${why} (\`${clip(command, 80)}\`).`);
    }
  }
  return Object.keys(gates).length > before;
}

/** `test`, `test-cargo`, `test-backend`. A gate's name has at most 40 characters. */
function freeName(gates: Proposal["gates"], kind: GateKind, { folder, ecosystem }: Omit<Part, "manifest">): string {
  const name = folder === "." ? kind : `${kind}-${folder.replace(/[^\p{L}\p{N}_]+/gu, "-").slice(0, 22)}`;
  return [name, `${name}-${ecosystem}`].find((free) => !(free in gates)) ?? `${name}-${Object.keys(gates).length}`;
}

function warningsAbout({ gates, uncovered }: Proposal, parts: Part[]): string[] {
  const names = Object.keys(gates);
  return present([
    ...parts.map(({ manifest, warning }) => warning && `${manifest} ${warning}.`),
    uncovered.length > 0 && `No gate covers ${listed(uncovered)}. Give one with --gate where the code matters.`,
    names.length > 0 &&
      !names.some((name) => name.startsWith("test")) &&
      "No test gate was found. Give one with --gate test=COMMAND.",
  ]);
}
