// The one list of a person's decisions: the commands that Claude Code must ask the user about.
// Plain CommonJS, because the hook launcher needs it before any package is loaded.

/** Each is a verb, with the choice or the flag that makes it a decision. */
const DECISIONS = /** @type {const} */ ([
  "waive",
  "answer",
  "defer",
  "amend",
  "install",
  "finish merge",
  "finish pr",
  "finish discard",
  "recover --adopt",
  "resume --trust",
  "review --findings",
  "review-plan --continue",
  "init --replace",
  "verify --rerun",
  "detect --save",
]);

/** The words that can be flags. @param {string[]} args */
function beforeDashes(args) {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
}

/** The row of the list that a call fits. @param {string} verb @param {string[]} args */
function listedDecision(verb, args) {
  const flags = beforeDashes(args).map((word) => word.split("=")[0]);
  return DECISIONS.find((decision) => {
    const [decidingVerb, word] = decision.split(" ");
    return decidingVerb === verb && (!word || (word.startsWith("--") ? flags : args).includes(word));
  });
}

/** A rough test, for where the line cannot be read properly. It errs towards yes. @param {string} line */
function mentionsDecision(line) {
  if (!/dev-loop|scripts\//.test(line)) return false;
  const words = new Set(line.replaceAll("_", "-").split(/[^\w-]+/));
  return DECISIONS.some((decision) => decision.split(" ").every((word) => words.has(word)));
}

module.exports = { beforeDashes, DECISIONS, listedDecision, mentionsDecision };
