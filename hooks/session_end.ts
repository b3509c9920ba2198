// SessionEnd. Removes the empty folder that `finish` left for this session's shell to stand in.
import { type Answer, Payload } from "../schema/hooks.ts";
import { removeEmptiedFolders } from "../scripts/lib/system/shell_folder.ts";

export function answer(input: unknown): Answer {
  const { cwd, reason } = Payload.parse(input);
  const shellLivesOn = reason === "clear" || reason === "resume";
  if (!shellLivesOn) removeEmptiedFolders(cwd);
  return undefined;
}
