// Tells a step's fields from what only shares their names: a key in indented code, a script in a list or a table.
import { indentOf, isListItem, isTableRow, type PlanLine } from "./lines.ts";

export type Role = "field" | "example" | "doubtful";

/** The kind of each line that begins with one of our labels. */
type Kinds = Map<PlanLine, string>;

/** "code" is indented, "nested" stands under another line, and "list" follows a colon. */
type Form = "table" | "quote" | "code" | "nested" | "list";

/** Lines that stand side by side. */
interface Group {
  form: Form;
  /** The line above calls it an example. */
  isAnnounced: boolean;
  /** A field other than a check is among them. */
  hasField: boolean;
  /** A line that is no field pairs a name with a code span, as in a list of scripts. */
  hasEntry: boolean;
}

const KEY = /^[\s-]*[a-z][\w-]*:/;
const ENTRY = /^[^\p{L}]{0,20}\p{L}[\w :-]{0,30}[*_ ]{0,3}[:|–—-][*_ ]{0,4}`/u;
const ANNOUNCES_EXAMPLE = /\b(?:examples?|e\.g\.|like this|looks? like)[^.]{0,40}:[*_ ]*$/i;

export function rolesOf(lines: PlanLine[], kinds: Kinds): Map<PlanLine, Role> {
  const groups = groupsOf(lines, kinds);
  return new Map([...kinds].map(([line, kind]) => [line, roleOf(line, kind, groups.get(line))]));
}

function roleOf(line: PlanLine, kind: string, group: Group | undefined): Role {
  if (!group) return "field";
  const { form, isAnnounced, hasField, hasEntry } = group;
  if (form === "code" && KEY.test(line.text)) return "example";
  if (kind !== "check") return "field";
  if (form !== "list" && isAnnounced) return "doubtful";
  if (hasField) return "field";
  const isLowerCase = /^\P{L}*\p{Ll}/u.test(line.text);
  // Each is a sign of a script's name. One of the two alone settles nothing.
  if (isLowerCase && hasEntry) return "example";
  if (form === "list") return "field";
  return form === "quote" || form === "code" || isLowerCase || hasEntry ? "doubtful" : "field";
}

function groupsOf(lines: PlanLine[], kinds: Kinds): Map<PlanLine, Group> {
  const groups = new Map<PlanLine, Group>();
  const filled = lines.filter((line) => !line.code && indentOf(line) >= 0);
  // The latest line at each indent that is still open, outermost first.
  const open: PlanLine[] = [];
  for (const [index, line] of filled.entries()) {
    let sibling: PlanLine | undefined;
    while (open.length > 0 && indentOf(open.at(-1)!) >= indentOf(line)) sibling = open.pop();
    const parent = open.at(-1);
    if (holdsLines(line)) open.push(line);

    const before = sibling && groups.get(sibling);
    const isInCode = before?.form === "code" || (parent && groups.get(parent)?.form === "code");
    const previous = filled[index - 1];
    const form = isInCode ? "code" : formOf(line, parent, previous, before);
    if (!form) continue;
    const group = before?.form === form ? before : newGroup(form, line, previous, kinds);
    const kind = kinds.get(line);
    group.hasField ||= kind !== undefined && kind !== "check";
    group.hasEntry ||= kind === undefined && ENTRY.test(line.text);
    groups.set(line, group);
  }
  return groups;
}

function formOf(line: PlanLine, parent?: PlanLine, previous?: PlanLine, before?: Group): Form | undefined {
  if (line.text.trimStart().startsWith(">")) return "quote";
  if (isTableRow(line)) return "table";
  if (parent) return previous === parent && opensCode(line, parent) ? "code" : "nested";
  const followsColon = previous && !isListItem(previous) && previous.text.trimEnd().endsWith(":");
  return isListItem(line) && (followsColon || before?.form === "list") ? "list" : undefined;
}

function opensCode(line: PlanLine, parent: PlanLine): boolean {
  const isDeep = indentOf(line) >= indentOf(parent) + (isListItem(parent) ? 6 : 4) || line.text.startsWith("\t");
  return isDeep && line.number > parent.number + 1;
}

function newGroup(form: Form, first: PlanLine, above: PlanLine | undefined, kinds: Kinds): Group {
  const followsField = above !== undefined && kinds.has(above);
  return {
    form,
    isAnnounced: !followsField && ANNOUNCES_EXAMPLE.test(above?.text ?? ""),
    // `- goal: a` with `check: b` below it, as in YAML, is two fields side by side.
    hasField: followsField && form === "nested" && !isListItem(first),
    hasEntry: false,
  };
}

/** An indent below a heading or a tag such as `<details>` is only layout. */
function holdsLines({ depth, text }: PlanLine): boolean {
  return !depth && !text.trimStart().startsWith("<");
}
