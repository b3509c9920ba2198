// Reads a remote's address.

/** The account in `https://host/owner/name` or `git@host:owner/name`. A path on this machine has none. */
export function ownerIn(url: string): string | undefined {
  const path = /^(?:(?!file:)[\w+]+:\/\/[^/]+\/|[^/:]+:(?!\/\/)\/?)(.+)$/.exec(url)?.[1];
  return path?.split("/").filter(Boolean).at(-2);
}
