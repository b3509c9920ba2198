// A rough test of a shell line, for where it cannot be read properly. Plain CommonJS, because a failed hook uses it.

/** @param {string} line */
function mentionsCommit(line) {
  return (
    /\bgit\b/i.test(line) &&
    /(?<![\w-])(?<!dev-loop )(?:commit|merge|rebase|cherry-pick|revert|pull|am)(?![\w-])/.test(line)
  );
}

module.exports = { mentionsCommit };
