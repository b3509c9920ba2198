// Decides whether a step's text plainly announces a weakening: a name, with a fitting verb that is not negated.
import { posix } from "node:path";
import { clausesOf } from "./clauses.ts";
import type { Suspect, WeakeningKind } from "./finding.ts";

const REMOVE =
  "remov(?:e|es|ed|ing|al)|delet(?:e|es|ed|ing|ion)|drop(?:s|ped|ping)?|retir(?:e|es|ed|ing)|replac(?:e|es|ed|ing)";
const SKIP = "skip(?:s|ped|ping)?|disabl(?:e|es|ed|ing)|ignor(?:e|es|ed|ing)|quarantin(?:e|es|ed|ing)";
const CHANGE =
  "(?:chang|updat|configur|rewrit|creat|migrat|enabl|exclud|includ|renam|mov)(?:e|es|ed|ing)|modif(?:y|ies|ied|ying)|" +
  "(?:edit|adjust|extend|narrow|widen|relax|tighten|loosen|switch|add|point|lower|turn)(?:e?s|ed|ing)?|sets?|rewritten";
const VERBS: Partial<Record<WeakeningKind, string>> = {
  "deleted-test": `${REMOVE}|comment(?:s|ed)? out|rewrit(?:e|es|ten)|merg(?:e|es|ed)`,
  skip: SKIP,
  only: "focus(?:es|ed)?|\\.only",
  "expected-failure":
    "xfail(?:s|ed)?|expected[ -]failures?|expected to (?:fail|panic)|should_panic|failing mark|pending",
  "gate-change": `${CHANGE}|${REMOVE}|${SKIP}`,
};
// A verb that comes between ours and the name takes the name for itself: "remove the cache and fix test_a".
const OTHER_VERBS =
  `${REMOVE}|${SKIP}|add|keep|keeps|keeping|leave|leaving|fix|fixes|run|make|write|update|move|rename|` +
  "see|so|until|because|unless|except|ensure|verify|check that|confirm|covered|used";
const NEGATION =
  /\b(?:not|never|no|nor|none|neither|nothing|without|avoid\w*|cannot|instead of|rather than|stop)\b|n['’]t\b/;
const STAYS =
  /^\W*(?:\w+ )?(?:unchanged|untouched|alone|stays?|remains?|pass(?:es)?|still|is not|are not|must (?:not|still|pass|stay))\b/;
/** Stands for a name in a clause. No prose holds this character. */
const NAME = "\u{e000}";

/** The findings that `stepText` declares. */
export function declaredIn(stepText: string, findings: Suspect[]): Set<Suspect> {
  const clauses = clausesOf(stepText);
  const says = (finding: Suspect, names: string[], topic?: string[]): boolean =>
    names.some((name) => clauses.some((clause) => announces(clause, name.toLowerCase(), finding.kind, topic)));
  const byName = findings.filter((finding) => says(finding, finding.names.filter(Boolean)));
  // "Remove test a from x.js" names the file, yet covers no other test in it.
  const narrowed = new Set(byName.map(({ kind, file }) => `${kind} ${file}`));
  const byFile = findings.filter(
    (finding) => !narrowed.has(`${finding.kind} ${finding.file}`) && says(finding, fileNames(finding), finding.topic),
  );
  return new Set([...byName, ...byFile]);
}

function fileNames({ file, kind, topic }: Suspect): string[] {
  const parts = file.split("/");
  const folders =
    kind === "deleted-test" && !topic ? parts.slice(1).map((_, end) => parts.slice(0, end + 1).join("/")) : [];
  return [
    file,
    posix.basename(file),
    ...folders.flatMap((dir) => (dir.includes("/") ? [dir, `${dir}/`] : [`${dir}/`])),
  ];
}

function announces(clause: string, name: string, kind: WeakeningKind, topic?: string[]): boolean {
  // A plain word is a name only in quotes or next to "test". A phrase may have quotes around any of its words.
  const isWord = /^\p{L}+$/u.test(name) && !/^test.{2}|file$/.test(name);
  const text = isWord ? clause : clause.replace(/[`"'“”*]/g, "");
  const needle = isWord ? name : name.replace(/[`"'“”*]/g, "");
  if (!needle || !text.includes(needle)) return false;
  const escaped = needle.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const whole = String.raw`(?<![\w./-])(?:\./)?${escaped}(?![\w/-]|[.:]\w)`;
  const pattern = isWord ? `[\`"'“]${escaped}[\`"'”]|(?<=test )${whole}|${whole}(?= test)` : whole;
  const [first = "", ...others] = text.split(new RegExp(pattern));
  if (others.length === 0) return false;
  // Other quoted names and paths could hold a verb, a negation or the topic by chance.
  const prose = (part: string): string => part.replace(/\S+/g, (word) => (/\w[./]\w/.test(word) ? NAME : word));
  const before = prose(first.slice(-300));
  const after = prose(others.join(NAME).slice(0, 300));
  if (topic && !topic.some((word) => `${before} ${after}`.split(/[^\w:-]+/).includes(word))) return false;
  return isObject(before, after, VERBS[kind] ?? "$^") || isSubject(before, after, VERBS[kind] ?? "$^");
}

/** "Remove the test NAME" */
function isObject(before: string, after: string, verbs: string): boolean {
  const last = [...before.matchAll(new RegExp(String.raw`(?<![\w-])(?:(${verbs})|${OTHER_VERBS})\b`, "g"))].at(-1);
  if (!last?.[1] || STAYS.test(after) || NEGATION.test(before)) return false;
  if (/(?<!along |together )\b(?:with(?! its)|using|against|while|before|after)\b/.test(before.slice(last.index))) {
    return false;
  }
  // "Remove the skip from NAME" is the opposite.
  return !/\b(?:the|its|un|remove|drop|delete|fix)[ .@-]*$/.test(before.slice(0, last.index));
}

/** "NAME is removed", "mark NAME as skipped" */
function isSubject(before: string, after: string, verbs: string): boolean {
  const links = [
    /\b(?:is|are|be|gets?|as|with) (?:now |an? |marked |also )*/, // "NAME is now removed"
    /^[ :(]*(?=\w+ed\b|\w+\))/, // "NAME (deleted)"
    /\band (?=\w+ (?:it|them)\b)/, // "find NAME and remove it"
  ];
  const link = links.map(({ source }) => source).join("|");
  const match = new RegExp(String.raw`(?:${link})[@.]?(?:${verbs})\b`).exec(after);
  if (!match || NEGATION.test(before + after.slice(0, match.index))) return false;
  return !/\b(?:pass\w*|that|when|after|once|if|while|which|shows?|checks?)\b/.test(after.slice(0, match.index));
}
