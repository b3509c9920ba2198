// Tells apart the kinds of files that git ignores: what was installed, and what a tool keeps only to be faster.

const INSTALLED =
  /(?:^|\/)(?:node_modules|bower_components|\.?venv|\.[tn]ox|\.pixi|__pypackages__|[^/]+\.egg-info|vendor|\.bundle|deps|Pods|\.dart_tool|\.yarn|\.pnp\.[^/]+|\.pnpm-store|\.husky)(?:\/|$)/;
const CACHE = /(?:^|\/)(?:__pycache__|\.\w+cache|\.DS_Store)(?:\/|$)/;

/** Whether this is, or lies in, a folder into which a package manager installs. */
export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

export function isCache(path: string): boolean {
  return CACHE.test(path);
}

/** Those of `paths` whose last part the output names, as an error about a missing file or module does. */
export function namedIn(output: string, paths: string[]): string[] {
  const words = new Set(output.split(/[\s'"`:,;()[\]<>/\\]+/).map((word) => word.replace(/\.$/, "")));
  return paths.filter((path) => {
    const name = path.replace(/\/$/, "").split("/").at(-1) ?? "";
    // An import leaves out the extension.
    return words.has(name) || (/\.(?:[cm]?[jt]s|py)$/.test(name) && words.has(name.replace(/\.\w+$/, "")));
  });
}
