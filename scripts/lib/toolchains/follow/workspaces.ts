// Finds the packages of a JavaScript or Deno workspace.
import picomatch from "picomatch";
import { parseDocument } from "yaml";
import { ECOSYSTEMS } from "../ecosystems.ts";
import { asObject, asStrings, jsonAt } from "../formats/json.ts";
import { pathIn, type ProjectFiles, THIRD_PARTY } from "../project_files.ts";

const MANIFESTS = [...ECOSYSTEMS.node.markers, ...ECOSYSTEMS.deno.markers];
/** How many folders deep `**` looks. */
const MAX_DEPTH = 5;

/** The folders of the packages that the workspace in `top` lists. */
export function workspaceMembers(files: ProjectFiles, top = "."): string[] {
  const { workspaces } = jsonAt(files, pathIn(top, "package.json")) ?? {};
  const lists = [
    pnpmPackages(files.read(pathIn(top, "pnpm-workspace.yaml")) ?? ""),
    asObject(workspaces).packages ?? workspaces,
    jsonAt(files, pathIn(top, "lerna.json"))?.packages,
    ...ECOSYSTEMS.deno.markers.map((name) => jsonAt(files, pathIn(top, name))?.workspace),
  ];
  return packagesMatching(files, top, lists.flatMap(asStrings));
}

/** Every package below `top`. Nx finds its projects so, with no list. */
export function allPackages(files: ProjectFiles, top: string): string[] {
  return packagesMatching(files, top, ["**"]);
}

function pnpmPackages(yaml: string): unknown {
  const document = parseDocument(yaml);
  try {
    return asObject(document.toJS()).packages;
  } catch {
    return undefined; // An alias that leads nowhere.
  }
}

function packagesMatching(files: ProjectFiles, top: string, globs: string[]): string[] {
  const excluded = globs.filter((glob) => /^!./.test(glob)).map((glob) => pathIn(".", glob.slice(1)));
  const included = globs.filter((glob) => /^[^!]/.test(glob)).map((glob) => pathIn(".", glob));
  const found = included.flatMap((glob) => {
    const { base, glob: pattern } = picomatch.scan(glob);
    const depth = pattern.includes("**") ? MAX_DEPTH : pattern.split("/").filter(Boolean).length;
    const matches = picomatch(glob, { ignore: excluded });
    return pathsBelow(files, top, base || ".", depth).filter((path) => path !== "." && matches(path));
  });
  const folders = [...new Set(found)].map((path) => pathIn(top, path));
  return folders.filter((folder) => MANIFESTS.some((name) => files.has(`${folder}/${name}`)));
}

/** `folder` and what lies in it, relative to `top`. */
function pathsBelow(files: ProjectFiles, top: string, folder: string, depth: number): string[] {
  const names = depth === 0 ? [] : files.list(pathIn(top, folder));
  const own = names.filter((name) => !name.startsWith(".") && !THIRD_PARTY.test(`${name}/`));
  return [folder, ...own.flatMap((name) => pathsBelow(files, top, pathIn(folder, name), depth - 1))];
}
