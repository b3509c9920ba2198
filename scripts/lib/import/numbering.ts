// Takes apart a numbered title: "Phase 2: Setup", "3. Write it", "Etapa B — Testes", "第一阶段：准备", "T004 Add a".
import { STEP_WORD } from "./words.ts";

export interface Numbered {
  /** In lower case. Empty for a bare number. */
  label: string;
  id: string;
  title: string;
}

const DIGITS = String.raw`\d{1,3}(?:[.-]\d{1,3}){0,3}[a-zA-Z]?`;
const SPELLED = "[IVX]{1,4}|[A-Z]\\d?|[Oo]ne|[Tt]wo|[Tt]hree|[Ff]our|[Ff]ive|[Ss]ix|[Ss]even|[Ee]ight|[Nn]ine|[Tt]en";
const CJK = "[一二三四五六七八九十]{1,3}";
const SEPARATOR = String.raw`\s*(?:[:：.)、—–]|-(?=\s)|$)`;

/** The first to match counts. */
const FORMS = [
  String.raw`第\s*(?<id>\d+|${CJK})\s*(?<label>阶段|階段|段階|步|部分)`,
  String.raw`(?<id>\d+)\s*(?<label>단계)`,
  String.raw`(?<id>${DIGITS})(?:${SEPARATOR}|\s)(?!\d)`,
  String.raw`(?<id>[A-Z])[.)]\s`,
  String.raw`(?<id>(?<label>[A-Z]{1,4})-?${DIGITS})(?:${SEPARATOR}|\s)`,
  String.raw`(?<label>\p{L}{1,20}(?: \p{L}{2,20})??) ?#?(?<id>${DIGITS}|\d{4}|${CJK})(?<separator>${SEPARATOR}|(?=[\s(（]))`,
  String.raw`(?<label>\p{L}{1,20}) (?<id>${SPELLED})${SEPARATOR}`,
].map((form) => new RegExp(`^${form}`, "u"));

export function numberedOf(text: string): Numbered | undefined {
  const plain = withoutMarks(text);
  const match = FORMS.map((form) => form.exec(plain)).find(Boolean);
  if (!match) return undefined;
  const { label = "", id = "", separator } = match.groups!;
  // "Step 2 Add a flag" needs no colon, but "Python 3 support" is no step.
  if (separator === "" && !STEP_WORD.test(label) && match[0].length < plain.length) return undefined;
  const title = plain.slice(match[0].length).replace(/^[\s:：.—–]+|^- /, "");
  return { label: label.toLowerCase(), id: id.toLowerCase(), title: title || plain };
}

/** Without bold marks, and without a box or an emoji at its start. */
export function withoutMarks(text: string): string {
  const start = text
    .slice(0, 1000)
    .replaceAll("**", "")
    .replace(/[０-９]/g, (digit) => digit.normalize("NFKC"));
  return start.replace(/^(?:\[.\]|~~|[\p{Extended_Pictographic}\p{Mn}\u200d✓\s])+/u, "").trim();
}
