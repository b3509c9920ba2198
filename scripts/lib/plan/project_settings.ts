// Finds the project's `.dev-loop.yml`: in a checkout, or in a commit.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { WrittenSettings } from "../../../schema/settings.ts";
import { readInput } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { MAX_PLAN_BYTES } from "./rules/problem.ts";
import { parseProjectSettings, PROJECT_SETTINGS } from "./rules/project_settings.ts";

/** Undefined where the project has no such file. One that cannot be read stops the verb, with its lines. */
export async function readProjectSettings(root: string): Promise<WrittenSettings | undefined> {
  const path = join(root, PROJECT_SETTINGS);
  const misnamed = join(root, ".dev-loop.yaml");
  if (existsSync(misnamed)) {
    const why = `Cannot use ${misnamed}: the project's settings are read only from ${PROJECT_SETTINGS}`;
    if (existsSync(path)) throw new CliError(EXIT.usage, `${why}. Move what you need there, and delete the other`);
    throw new CliError(EXIT.usage, why, command("mv", misnamed, path));
  }
  return existsSync(path) ? parseProjectSettings(await readInput(path, MAX_PLAN_BYTES)) : undefined;
}

export async function committedProjectSettings(root: string, commit: string): Promise<WrittenSettings | undefined> {
  const { ok, stdout } = await tryGit(root)`cat-file blob ${commit}:${PROJECT_SETTINGS}`;
  return ok ? parseProjectSettings(stdout) : undefined;
}
