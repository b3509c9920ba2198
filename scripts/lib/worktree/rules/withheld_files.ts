// New files that should not slip into a commit unnoticed.
import { posix } from "node:path";
import type { Objection } from "../../../../schema/gates.ts";

export const MAX_FILE_BYTES = 5 * 1024 * 1024;
const SECRET =
  /^(?:\.env(?:\..+)?|.+\.env|\.netrc|\.pypirc|id_(?:rsa|dsa|ecdsa|ed25519)|(?:credentials|secrets?)\.(?:json|ya?ml|toml)|.+\.(?:pem|key|p12|pfx|jks|keystore|tfstate))$/i;
const TEMPLATE = /\.(?:example|sample|template|dist|defaults|schema)\b|\.[cm]?[jt]s$/i;

export function reasonToWithhold(path: string, bytes: number): Objection | undefined {
  const key = `file:${path}`;
  const name = posix.basename(path);
  if (SECRET.test(name) && !TEMPLATE.test(name)) return { key, message: `${path} looks like a secret` };
  return bytes > MAX_FILE_BYTES ? { key, message: `${path} is ${Math.round(bytes / 1024 / 1024)} MB` } : undefined;
}

/** An absolute link leaves every other clone, even where it points into this one. */
export function reasonToWithholdLink(path: string, target: string): Objection | undefined {
  const reached = posix.join(posix.dirname(path), target);
  const leaves = posix.isAbsolute(target) || `${reached}/`.startsWith("../");
  return leaves
    ? { key: `file:${path}`, message: `${path} is a link that leaves the repository: ${target}` }
    : undefined;
}
