// With DEV_LOOP_DEBUG=1, traces each command, each lock and each hook's decision to stderr.
// Plain CommonJS, because the hook launcher traces too.

/** @param {"run" | "lock" | "hook"} topic @param {string} text */
function trace(topic, text) {
  if (process.env.DEV_LOOP_DEBUG !== "1") return;
  const line = text.replace(/\p{Cc}+/gu, " ");
  process.stderr.write(`[dev-loop ${process.pid} +${Math.round(process.uptime() * 1000)}ms] ${topic}: ${line}\n`);
}

module.exports = { trace };
