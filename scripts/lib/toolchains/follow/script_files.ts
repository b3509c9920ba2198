// Finds the project's own script files that a command runs: `./ci/check.sh`, `sh test.sh`, `node scripts/test.js`.
import { posix } from "node:path";
import { meaningfulLines } from "../formats/lines.ts";
import { pathIn, type ProjectFiles, THIRD_PARTY } from "../project_files.ts";
import { type Leads, mergeLeads } from "./trail.ts";

const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|perl)$/;
/** After one of these, the files are what is checked, not what is run. */
const CHECKS_FILES = /^(?:--test|--check|-m|-c|test|lint|check|fmt|build)$/;
/** Generated, and the same in every project. */
const BUILD_WRAPPERS = ["mvnw", "gradlew"];
const OTHER_LANGUAGE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|pl)$/;

export function scriptFileLeads(files: ProjectFiles, argv: string[], folder: string): Leads {
  const isFile = (word: string): boolean => !word.startsWith("-") && files.read(pathIn(folder, word)) !== undefined;
  const [program = ""] = argv;
  const commands = argv.flatMap((word, at) =>
    INTERPRETER.test(posix.basename(word)) ? [interpreted(argv.slice(at + 1), isFile)] : [],
  );
  if (program.includes("/") && !BUILD_WRAPPERS.includes(posix.basename(program))) commands.push(argv);
  return mergeLeads(commands.map((words) => leadsOfFile(files, words, folder)));
}

/** The script among an interpreter's arguments, and what follows it. */
function interpreted(args: string[], isFile: (word: string) => boolean): string[] {
  const at = args.findIndex((word) => CHECKS_FILES.test(word) || isFile(word));
  return at < 0 || CHECKS_FILES.test(args[at]!) ? [] : args.slice(at);
}

function leadsOfFile(files: ProjectFiles, args: string[], folder: string): Leads {
  const file = pathIn(folder, args[0] ?? ".");
  const text = THIRD_PARTY.test(file) ? undefined : files.read(file);
  if (text === undefined) return mergeLeads([]);
  const isShell = !OTHER_LANGUAGE.test(file) && !text.includes("\0");
  return {
    definitions: [{ file, noun: "script", name: "", cut: meaningfulLines }],
    scripts: [{ kind: "file", name: file, folder, lines: isShell ? [text] : [], args }],
  };
}
