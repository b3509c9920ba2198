// A plan's name, for its branch, folder and file.
import { hash } from "../../system/rules/hash.ts";

/** ASCII, because toolchains stumble over other paths. What a title loses that way, a hash keeps distinct. */
export function slugOf(title: string): string {
  const plain = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const short = words.length > 40 ? words.slice(0, 41).replace(/-[^-]*$/, "") : words;
  const lossy = short === "" || /(?![a-z])\p{L}/u.test(plain);
  return lossy ? `${short || "plan"}-${hash(title, 6)}` : short;
}

export function isSlug(text: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(text) && Buffer.byteLength(text) <= 100;
}
