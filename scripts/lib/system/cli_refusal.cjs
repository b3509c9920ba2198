// Ends a command that cannot even load its verb, in the form that `cli.ts` gives every other error.
// Like `floors.cjs`, it keeps to what Node 12 understands.

/**
 * @param {number} exitCode
 * @param {string} error
 * @param {string} command the `Next:` line
 * @param {string} [path] its last argument
 * @returns {never}
 */
function refuse(exitCode, error, command, path) {
  const next = path === undefined ? command : `${command} '${path.replace(/'/g, "'\\''")}'`;
  if (process.argv.includes("--json")) console.log(JSON.stringify({ ok: false, error, messages: [], next }));
  else {
    console.error(error);
    console.log(`Next: ${next}`);
  }
  process.exit(exitCode);
}

module.exports = { refuse };
