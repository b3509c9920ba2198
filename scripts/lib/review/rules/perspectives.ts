// Picks the reviewers for a diff. Their checklists are in skills/step/perspectives/.

const DOCS = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|LICENSE|NOTICE|AUTHORS)(?:\.txt)?$|^docs?\/.*\.txt$/i;
const SMALL_DOCS_LINES = 100;
const MAX_SPECIALISTS = 2;

/** Added to the three that all code gets, in this order, where a path or a changed line calls for them. */
const SPECIALISTS: { name: string; paths?: RegExp; lines?: RegExp }[] = [
  {
    name: "security",
    paths: /auth(?!or)|login|session|crypt|secur|permission/i,
    lines: /password|secret|api[_-]?key|\beval\(|innerHTML|child_process|subprocess|\bexec\w*\(|\bunsafe\b/i,
  },
  { name: "ui-ux", paths: /\.(?:[jt]sx|vue|svelte|s?css|html|erb)$/ },
  { name: "process", paths: /^\.github\/|(?:^|\/)(?:Dockerfile|migrations?\/)|\.tf$/ },
  { name: "performance", paths: /bench|perf|cache/i, lines: /\bSELECT\b|\bCREATE INDEX\b/ },
];

/** `own` are the project's own perspectives, which join every review of code. */
export function pickPerspectives(paths: string[], diff: string, own: string[]): string[] {
  const changed = diff.split("\n").filter((line) => /^[+-](?![+-]{2} )/.test(line));
  if (paths.every((path) => DOCS.test(path))) {
    return changed.length <= SMALL_DOCS_LINES ? ["documentation"] : ["documentation", "correctness"];
  }
  const called = SPECIALISTS.filter(
    (rule) => paths.some((path) => rule.paths?.test(path)) || changed.some((line) => rule.lines?.test(line)),
  );
  const specialists = [...called.map(({ name }) => name), ...(paths.length > 10 ? ["architecture"] : [])];
  const more = specialists.length > 0 ? specialists.slice(0, MAX_SPECIALISTS) : ["ai-generated"];
  return [...new Set(["correctness", "testing", "code-quality", ...more, ...own])];
}
