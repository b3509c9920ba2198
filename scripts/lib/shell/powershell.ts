// Rewrites a PowerShell line as the POSIX line that runs the same commands, so that one guard reads both.
// It knows how people quote, group, change folder and write files. It is no parser: the rest is left as it is.
import { quoted } from "./args.ts";

const STRING = /@'[^]*?\n'@|@"[^]*?\n"@|'(?:[^']|'')*'|"(?:`[^]|[^"`])*"/;
const ESCAPE_OR_COMMENT = /`[^]|(?<!\S)#.*/;
/** Up to its `=` or `+=`. The variable may have a scope, a member or an index. */
const ASSIGNMENT = /\$(?:\{[\w:]+\}|[\w:.]+)(?:\[[^\]\n]{1,80}\])?\s*[+?]{0,2}=/;
/** The marks that group or call commands, and the backslash of a path. */
const MARK = /[$@]?\(|[){}\\]|&&|>&|&/;
const TOKEN = new RegExp([STRING, ESCAPE_OR_COMMENT, ASSIGNMENT, MARK].map(({ source }) => source).join("|"), "g");

const CMDLETS: [RegExp, string][] = [
  [/Set-Location|chdir|sl/, "cd"],
  [/Push-Location/, "pushd"],
  [/Pop-Location/, "popd"],
  [/Set-Content|Add-Content|Clear-Content|Out-File|Tee-Object/, "tee"],
  [/Remove-Item|del/, "rm"],
  [/Move-Item|Rename-Item/, "mv"],
  [/Copy-Item/, "cp"],
  [/Invoke-Expression|iex/, "eval"],
  // What these govern is in braces or brackets, and so becomes a command of its own.
  [/if|elseif|else|for|while|do|until|function/, ":"],
];

export function asPosixLine(line: string): string {
  let posix = line.replace(TOKEN, posixToken);
  for (const [names, program] of CMDLETS) {
    posix = posix.replace(new RegExp(`(^|[;|&\\n]) *(?:${names.source})(?=[\\s;]|$)`, "gi"), `$1 ${program}`);
  }
  // A POSIX shell allows an empty line, but no `;` or `|` without a command on each side.
  return posix.replace(/^\s*[;|]/gm, "");
}

function posixToken(token: string): string {
  if (/^@['"]/.test(token)) return quoted(token.slice(2, -2).trim());
  if (token.startsWith("'")) return quoted(token.slice(1, -1).replaceAll("''", "'"));
  if (token.startsWith('"')) return token.replaceAll("\\", "/").replace(/`n/g, "\n").replaceAll("`", "\\");
  if (token.startsWith("`")) return `\\${token.slice(1)}`;
  if (token === "\\") return "/";
  if (token === "&&" || token === ">&") return token;
  if (token === "&") return " ";
  return "\n";
}
