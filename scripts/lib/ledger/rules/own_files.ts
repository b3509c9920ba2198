// The files that dev-loop keeps in a checkout, and the one answer to "is this ours?". Paths are relative to its top.

export const LEDGER = ".claude/dev-state.json";
export const PLANS = ".claude/dev-plans";
export const SCRATCH = ".dev-loop";
export const DRAFT = ".dev-loop/plan.md";
/** What a one-off has in place of a plan file. It is never committed. */
export const ONE_OFF = ".dev-loop/one-off.md";

/** Where the original plugin kept its plan. */
const OLD_PLAN = ".claude/dev-plan.md";
export const WORKTREES = ".worktrees";

/** Only a `plan` is ever committed. Only dev-loop writes `evidence`; anyone may write drafts in `scratch`. */
type Role = "evidence" | "scratch" | "plan" | "worktree";

/** A path stands for all that is below it. The first row that fits decides. */
const OWN_FILES: [string, Role][] = [
  [LEDGER, "evidence"],
  [`${SCRATCH}/logs`, "evidence"],
  [`${SCRATCH}/review`, "evidence"],
  [SCRATCH, "scratch"],
  [PLANS, "plan"],
  [OLD_PLAN, "plan"],
  [WORKTREES, "worktree"],
];

/** Undefined for the user's own files. */
export function roleOf(path: string): Role | undefined {
  // A killed writer leaves `dev-state.json.<number>` behind.
  const file = path.startsWith(`${LEDGER}.`) ? LEDGER : path;
  return OWN_FILES.find(([own]) => `${file}/`.startsWith(`${own}/`))?.[1];
}

export function isOurs(path: string): boolean {
  return roleOf(path) !== undefined;
}

/** Ours, or a folder with files of ours in it. Git lists an ignored `.claude/` as one entry. */
export function holdsOurs(path: string): boolean {
  return isOurs(path) || (path.endsWith("/") && OWN_FILES.some(([own]) => own.startsWith(path)));
}

/** Ours, and never part of a commit. */
export function isLocalState(path: string): boolean {
  const role = roleOf(path);
  return role === "evidence" || role === "scratch";
}

/** The topmost paths that have one of these roles. */
export function ownPaths(...roles: Role[]): string[] {
  const paths = OWN_FILES.filter(([, role]) => roles.includes(role)).map(([path]) => path);
  return paths.filter((path) => !paths.some((above) => path.startsWith(`${above}/`)));
}

/** Whether a tool's output names one of our files, as `prettier --check .` does. */
export function mentionsOwnFiles(output: string): boolean {
  return ["dev-state.json", "dev-plans/", OLD_PLAN, `${SCRATCH}/`].some((name) => output.includes(name));
}
