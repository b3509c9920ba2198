// Rewrites a PowerShell line as the POSIX line that runs the same commands, so that one guard reads both.
// It knows how people quote, group, change folder and write files. It is no parser: the rest is left as it is.

/** Here-strings, quoted strings, escapes, comments, and the marks that group or call commands. */
const TOKEN =
  /@'[^]*?\n'@|@"[^]*?\n"@|'(?:[^']|'')*'|"(?:`[^]|[^"`])*"|`[^]|(?<!\S)#.*|\$\w+\s*=|[$@]?\(|[){}\\]|&&|>&|&/g;

const CMDLETS: [RegExp, string][] = [
  [/Set-Location|chdir|sl/, "cd"],
  [/Push-Location/, "pushd"],
  [/Pop-Location/, "popd"],
  [/Set-Content|Add-Content|Clear-Content|Out-File|Tee-Object/, "tee"],
  [/Remove-Item|del/, "rm"],
  [/Move-Item|Rename-Item/, "mv"],
  [/Copy-Item/, "cp"],
  [/Invoke-Expression|iex|pwsh(?: +-\w+)* +-c(?:ommand)?/, "eval"],
  [/git\.exe/, "git"],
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

function quoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
