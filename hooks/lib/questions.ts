// Whether the agent ended its turn to ask the user something.

/** A question is often followed by its options, or by a sentence or two. */
const CLOSING_CHARACTERS = 800;
const CODE = /```[^]*?```|`[^`\n]*`/g;
const QUESTION_MARK = /\?(?![\w.=?/])|[？؟]/;
const REQUEST = /\b(?:let me know|tell me|please (?:confirm|choose|decide|advise))\b/i;

export function endsWithQuestion(message: string): boolean {
  const closing = message.replace(CODE, "code").slice(-CLOSING_CHARACTERS);
  return QUESTION_MARK.test(closing) || REQUEST.test(closing);
}
