// Short, stable names for content.
import { createHash } from "node:crypto";

export function hash(value: unknown, length = 16): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
}
