// New files that should not slip into a commit unnoticed.
import type { Objection } from "../../../../schema/gates.ts";

const MAX_BYTES = 5 * 1024 * 1024;
const SECRET =
  /^(?:\.env(?:\..+)?|.+\.env|\.netrc|\.pypirc|id_(?:rsa|dsa|ecdsa|ed25519)|(?:credentials|secrets?)\.(?:json|ya?ml|toml)|.+\.(?:pem|key|p12|pfx|jks|keystore|tfstate))$/i;
const TEMPLATE = /\.(?:example|sample|template|dist|defaults|schema)\b|\.[cm]?[jt]s$/i;

export function reasonToWithhold(path: string, bytes: number): Objection | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const key = `file:${path}`;
  if (SECRET.test(name) && !TEMPLATE.test(name)) return { key, message: `${path} looks like a secret` };
  return bytes > MAX_BYTES ? { key, message: `${path} is ${Math.round(bytes / 1024 / 1024)} MB` } : undefined;
}
