// Splits a step's text into the clauses of its prose. Code, and the lists under Files and Check, are no prose.

const FIELD = /^\W{0,12}(files?|check|depends on|goal|success criteria|verification)\W{0,4}:/i;
const BULLET = /^\s*(?:[-*+]|\d+\.) (?:\[.\] )?/;
const FENCE = /^\s*(?:```|~~~)/;
/** An entry under Files may carry a remark of its own: "`old.test.js` (deleted)". */
const REMOVAL_REMARK = /\((?:delet|remov)\w+\)/;

/** In lower case. An item of a list starts with the line that leads into it: "remove these: `adds`". */
export function clausesOf(stepText: string): string[] {
  const paragraphs: string[] = [];
  let inFence = false;
  let inPathList = false;
  let canContinue = false;
  let leadIn = "";
  for (const line of stepText.toLowerCase().split(/\r?\n/)) {
    const bullet = BULLET.exec(line)?.[0];
    const field = FIELD.exec(line)?.[1];
    const isFence = FENCE.test(line);
    if (isFence) inFence = !inFence;
    if (field) inPathList = /^(?:file|check)/.test(field);
    else if (!bullet && /^\S/.test(line)) inPathList = false;
    if (inPathList) paragraphs.push(...line.split(",").filter((entry) => REMOVAL_REMARK.test(entry)));

    if (inFence || isFence || inPathList || !line.trim()) {
      canContinue = false;
    } else if (canContinue && !bullet && !field) {
      paragraphs.push(`${paragraphs.pop()} ${line.trim()}`);
    } else {
      const previous = paragraphs.at(-1) ?? "";
      if (field || !bullet) leadIn = "";
      else if (/:\**$/.test(previous)) leadIn = `${previous.slice(-200)} `;
      paragraphs.push(leadIn + line.slice(bullet?.length).trim());
      canContinue = !line.startsWith("#");
    }
  }
  return paragraphs.flatMap((paragraph) => paragraph.replace(/\s+/g, " ").split(/[.;!?] |,? but /));
}
