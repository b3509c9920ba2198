// Arguments for staging files.

/** `core.safecrlf` would make git refuse our own files, which have LF endings whatever `core.autocrlf` says. */
export const ADD = ["-c", "core.safecrlf=false", "add", "--sparse"];

/** Pathspecs for everything but these exact paths. */
export function except(paths: readonly string[]): string[] {
  return ["--", ".", ...paths.map((path) => `:(exclude,literal)${path}`)];
}
