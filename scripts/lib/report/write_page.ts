// Writes the report's page to a file.
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";
import type { Changes } from "./rules/diff.ts";
import { pageOf } from "./rules/page/page.ts";
import type { FullReport } from "./rules/report.ts";

const STYLE_FOLDER = join(PLUGIN_ROOT, "scripts", "lib", "report", "style");
const STYLE_SHEETS = ["base.css", "pictures.css", "step.css"];
const OWN_TITLE = /^<title>.* · dev-loop report<\/title>$/m;

export async function writePage(path: string, report: FullReport, changes: Changes): Promise<void> {
  // The page takes the path's place by a rename, which must not befall a device such as /dev/stdout.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    throw new CliError(EXIT.usage, `Cannot write the page to ${path}: it is not a file; name one, such as report.html`);
  }
  const earlier = readIfExists(path);
  if (earlier && !OWN_TITLE.test(earlier)) {
    throw new CliError(EXIT.usage, `Cannot write the page to ${path}: a file is there that is no report; name another`);
  }
  const style = STYLE_SHEETS.map((name) => readFileSync(join(STYLE_FOLDER, name), "utf8")).join("");
  await writeAtomically(path, pageOf(report, changes, style));
  say(`Wrote ${pathToFileURL(path).href}`);

  const { stdout: unignored } = await tryGit(
    dirname(path),
  )`--literal-pathspecs ls-files --others --exclude-standard -- ${path}`;
  if (unignored) {
    say(`Warning: git does not ignore it, so it could enter a commit. ${SCRATCH}/ is a place that git ignores.`);
  }
}
