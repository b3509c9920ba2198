// Installs what the tests, the demo and the benchmark need, where it is missing. `--clients` adds Claude Code and Codex.
const { execFileSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");

function install(folder, ...flags) {
  const { dependencies, devDependencies } = require(join(folder, "package.json"));
  const names = Object.keys({ ...dependencies, ...devDependencies });
  if (names.every((name) => existsSync(join(folder, "node_modules", name)))) return;
  console.log(`Installing packages in ${folder}`);
  execFileSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund", ...flags], { cwd: folder, stdio: "inherit" });
}

install(join(__dirname, ".."), "--ignore-scripts");
install(__dirname, "--ignore-scripts");
// Claude Code's install script puts its native program in place.
if (process.argv.includes("--clients")) install(join(__dirname, "clients"), "--ignore-scripts=false");
