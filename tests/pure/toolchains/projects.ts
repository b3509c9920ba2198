// Projects that exist only in memory, for the rules that read one.
import assert from "node:assert/strict";
import picomatch from "picomatch";
import { filesFrom } from "../../../scripts/lib/toolchains/project_files.ts";
import { classifyWeakenings } from "../../../scripts/lib/toolchains/weakened/classify.ts";

export const json = (value) => JSON.stringify(value, null, 2);
export const treeOf = (files) => filesFrom(Object.keys(files), (path) => files[path]);

const IGNORED = "node_modules\ntarget\n_build\nobj\n.gradle\n.venv\n*.pyc\n*.egg-info\n";

/** A project as `detect` sees it. Its .gitignore may hold only names, with or without a star. */
export function projectOf(files) {
  const all = { ".gitignore": IGNORED, ...files };
  const names = all[".gitignore"].split("\n").filter(Boolean);
  const ignores = (path) => path.split("/").some((part) => picomatch.isMatch(part, names));
  return { ...treeOf(all), name: "shop", ignores };
}

/** Judges an edit of `files` as a step. For each file, an edit is new content, null, or a [from, to] replacement. */
export function judge(files, gate, edit) {
  const edited = { ...files };
  for (const [file, change] of Object.entries(edit)) {
    if (Array.isArray(change)) assert.ok(files[file].includes(change[0]), `${file} lacks ${change[0]}`);
    if (change === null) delete edited[file];
    else edited[file] = Array.isArray(change) ? files[file].replace(...change) : change;
  }
  const trees = { before: treeOf(files), after: treeOf(edited) };
  const changed = Object.keys(edit).sort();
  return classifyWeakenings({ changed, trees, gates: [gate], settingsFile: ".dev-loop.yml" });
}

/** Each case is an edit, and the kinds of stop that it brings. */
export function expectStops(files, gate, cases) {
  for (const [edit, expected] of cases) {
    const { suspects } = judge(files, gate, edit);
    const kinds = suspects.map(({ key }) => key.split(":")[0]).join(" ");
    assert.equal(kinds, expected, `under \`${gate}\`, ${JSON.stringify(edit)} gave ${JSON.stringify(suspects)}`);
  }
}
