// Each ecosystem's files, by their real names. To add an ecosystem, add a row.
import picomatch from "picomatch";

/** File names, as globs. A name with a slash is the end of a path. */
interface EcosystemFiles {
  /** The manifests that mark a folder as the top of a project. */
  markers: string[];
  /** Other files that say what to install. */
  manifests?: string[];
  lockfiles?: string[];
  /** Folders of installed packages and caches, whose names say so wherever they lie. */
  caches?: string[];
  /** Folders that a tool fills too, but whose names are ordinary words. They count only beside a marker. */
  outputs?: string[];
}

export const NODE_LOCKFILES = {
  pnpm: ["pnpm-lock.yaml"],
  bun: ["bun.lock", "bun.lockb"],
  yarn: ["yarn.lock"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};

export const ECOSYSTEMS = {
  node: {
    markers: ["package.json"],
    manifests: ["pnpm-workspace.yaml"],
    lockfiles: Object.values(NODE_LOCKFILES).flat(),
    caches: ["node_modules", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"],
  },
  deno: { markers: ["deno.json", "deno.jsonc"], lockfiles: ["deno.lock"] },
  cargo: { markers: ["Cargo.toml"], lockfiles: ["Cargo.lock"], outputs: ["target"] },
  go: { markers: ["go.mod", "go.work"], lockfiles: ["go.sum", "go.work.sum"] },
  python: {
    markers: ["pyproject.toml", "setup.py", "requirements.txt"],
    manifests: [
      "Pipfile",
      "setup.cfg",
      "{,*-,*_}requirements*.{txt,in}",
      "requirements/*.{txt,in}",
      "constraints*.txt",
      "environment.{yml,yaml}",
      "pixi.toml",
    ],
    lockfiles: [
      "uv.lock",
      "poetry.lock",
      "pdm.lock",
      "Pipfile.lock",
      "pylock.toml",
      "pixi.lock",
      "conda-lock.yml",
      "requirements*.lock",
    ],
    caches: [".venv", ".tox", ".nox", "__pypackages__", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"],
    outputs: ["venv"],
  },
  maven: { markers: ["pom.xml"], outputs: ["target"] },
  gradle: {
    markers: ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
    manifests: ["libs.versions.toml"],
    lockfiles: ["gradle.lockfile", "*-gradle.lockfile"],
    outputs: ["build", ".gradle"],
  },
  ruby: { markers: ["Gemfile"], manifests: ["*.gemspec", "gems.rb"], lockfiles: ["Gemfile.lock", "gems.locked"] },
  elixir: { markers: ["mix.exs"], lockfiles: ["mix.lock"], outputs: ["deps", "_build"] },
  dotnet: {
    markers: [],
    manifests: ["*.csproj", "*.fsproj", "*.vbproj", "Directory.Packages.props", "packages.config"],
    lockfiles: ["packages.lock.json", "paket.lock"],
  },
  php: { markers: ["composer.json"], lockfiles: ["composer.lock"], outputs: ["vendor"] },
  swift: {
    markers: ["Package.swift"],
    manifests: ["Podfile"],
    lockfiles: ["Package.resolved", "Podfile.lock"],
    caches: ["Pods"],
    outputs: [".build"],
  },
  dart: { markers: ["pubspec.yaml"], lockfiles: ["pubspec.lock"], caches: [".dart_tool"] },
  cmake: { markers: ["CMakeLists.txt"], manifests: ["vcpkg.json", "conanfile.*"], lockfiles: ["conan.lock"] },
  scala: { markers: [], manifests: ["*.sbt"] },
  clojure: { markers: [], manifests: ["deps.edn", "project.clj"] },
  haskell: {
    markers: [],
    manifests: ["stack.yaml", "*.cabal", "cabal.project"],
    lockfiles: ["stack.yaml.lock"],
    caches: [".stack-work", "dist-newstyle"],
  },
  r: { markers: [], lockfiles: ["renv.lock"] },
  nix: { markers: [], manifests: ["flake.nix"], lockfiles: ["flake.lock"] },
} satisfies Record<string, EcosystemFiles>;

const ROWS: EcosystemFiles[] = Object.values(ECOSYSTEMS);

/** Exact names. A folder that holds one is the top of a project. */
export const PROJECT_MARKERS = ROWS.flatMap((row) => row.markers);

/** A file in which people say what the project depends on. */
export const isManifest = inAnyFolder([...PROJECT_MARKERS, ...ROWS.flatMap((row) => row.manifests ?? [])]);

/** A file in which a tool pins the versions that it chose. */
export const isLockfile = inAnyFolder(ROWS.flatMap((row) => row.lockfiles ?? []));

/** Whether a tool fills a folder of this name, so that it can be had again. `siblings` are the names beside it. */
export function isFilledByTool(name: string, siblings: string[]): boolean {
  return ROWS.some(
    ({ markers, caches = [], outputs = [] }) =>
      caches.includes(name) || (outputs.includes(name) && markers.some((marker) => siblings.includes(marker))),
  );
}

function inAnyFolder(names: string[]): (path: string) => boolean {
  const globs = names.map((name) => `**/${name}`);
  const matches = picomatch(globs, { dot: true });
  return (path) => matches(path);
}
