// Whether the agent ended its turn to ask the user something.

const CLOSING_CHARACTERS = 800;
const CODE = /```[^]*?```|`[^`\n]*`/g;
const QUESTION_MARK = /\?(?![\w.=?/])|[？؟]/;
/** A question that the agent answers itself goes on in the same line. */
const UNANSWERED = /[?？؟][*_")]*[ \t]*$/m;
const REQUEST = /\b(?:let me know|tell me|please (?:confirm|choose|decide|advise))\b/i;
const TO_THE_USER = /\b(?:(?:should|shall|may|can) (?:I|we)|(?:do|would|can|could|are) you)\b[^?\n]{0,500}\?/i;

/** Options of any length may follow a question. Near the end, any question mark counts. */
export function asksUser(message: string): boolean {
  const prose = message.replace(CODE, "code");
  if (QUESTION_MARK.test(prose.slice(-CLOSING_CHARACTERS))) return true;
  return [UNANSWERED, REQUEST, TO_THE_USER].some((pattern) => pattern.test(prose));
}
