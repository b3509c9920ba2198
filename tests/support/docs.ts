// The pages that people and models read, and the verbs that they may name.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./sandbox.ts";

export const readOwn = (path) => readFileSync(join(ROOT, path), "utf8");
export const inFolder = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name));
export const PAGES = ["README.md", "CONTRIBUTING.md", ...inFolder("docs"), ...inFolder("skills")].filter((path) =>
  path.endsWith(".md"),
);
export const VERBS = inFolder("scripts").flatMap(
  (path) => /^scripts\/(\w+)\.ts$/.exec(path)?.[1].replace("_", "-") ?? [],
);
