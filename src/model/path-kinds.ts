export const SETTINGS_FILE = '.lapping.jsonc';

const ENVIRONMENT_FILE = /(^|\/)(\.env(rc)?([.-][^/]*)?|[^/]+\.env)$/i;
const ENVIRONMENT_TEMPLATE = /[.-](example|sample|template|dist|defaults|schema|[cm]?[jt]s)$/i;
const KEY_FILE =
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|\.netrc|\.pgpass|\.pypirc|\.git-credentials|credentials\.json|[^/]+\.(pem|key|p8|p12|pfx|ppk|jks|keystore))$/i;

/** Files that usually hold credentials. They are private until the user commits them. */
export function isCredentialPath(path: string): boolean {
  return KEY_FILE.test(path) || (ENVIRONMENT_FILE.test(path) && !ENVIRONMENT_TEMPLATE.test(path));
}

const TEST_FOLDER =
  /(^|\/)(tests?|__(tests|mocks|snapshots|fixtures)__|fixtures|testdata|e2e|cypress|test[-_]?(utils?|helpers?)|src\/(\w+Test|testFixtures))\//;
// Elsewhere a "spec" is a specification.
const SPEC_FOLDER =
  /(^|\/)specs?\/((support|cassettes|factories|dummy)\/|.*\.(rb|[cm]?[jt]sx?|coffee|lua|cr|exs?|php)$|.*_spec\.\w+$)/;
const TEST_HELPER = /(^|\/)(conftest\.py|(test[-_]?(utils?|helpers?)|setup-?tests)\.([cm]?[jt]sx?|py|rb|go|rs))$/i;
const TEST_NAMES = [
  /((^|[/._])test(-d)?|([._]|e2e-)spec|\.cy)\.([cm]?[jt]sx?|coffee|vue|svelte)$/,
  /(^|\/)(test_[^/]+\.(py|rb|c|cc|cpp|sh)|tests?\.(py|rs))$/,
  /[._]test\.(py|go|rs|rb|exs|dart|lua|c|cc|cpp|cxx|clj[cs]?|zig|ml|sh|php)$|_spec\.(rb|lua|cr)$|\.bats$/,
  /[^/]Tests?\.(java|kt|scala|cs|swift|php)$|Tests?\/[^/]+\.(cs|swift)$/,
];

/** Named as its language's test runners expect. */
export function hasTestName(path: string): boolean {
  return TEST_NAMES.some((pattern) => pattern.test(path));
}

/** A test, or a fixture or helper for tests. Such files are always in scope, so shipped code must not pass for one. */
export function isTestPath(path: string): boolean {
  const shipped = path.search(/(^|\/)src\/main\/(java|kotlin|scala|groovy|resources)\//);
  if (shipped >= 0) return TEST_FOLDER.test(`${path.slice(0, shipped)}/`);
  return TEST_FOLDER.test(path) || SPEC_FOLDER.test(path) || TEST_HELPER.test(path) || hasTestName(path);
}

/** Docs, changelogs and declaration files, which a fix may have to keep in step. */
export function isCompanionPath(path: string): boolean {
  if (isProjectRulesPath(path)) return false;
  return (
    /\.(mdx?|rst|adoc|d\.[cm]?ts|pyi)$/i.test(path) || /(^|\/)(readme|changelog|changes|news)(\.txt)?$/i.test(path)
  );
}

export function isProjectRulesPath(path: string): boolean {
  return /(^|\/)(AGENTS|CLAUDE)\.md$/.test(path);
}

const LOCK_FILE =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|go\.sum|gradle\.lockfile|packages\.lock\.json|Package\.resolved|(yarn|deno|Cargo|poetry|uv|pdm|Pipfile|Gemfile|composer|flake|mix|pubspec|Podfile)\.lock)$/;

export function isLockPath(path: string): boolean {
  return LOCK_FILE.test(path);
}

export function isSourcePath(path: string): boolean {
  return /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|h|hpp|sh|ps1|sql)$/i.test(path);
}

/** Caches that running a project's tools leaves behind. They are never part of a fix. */
export function isToolCachePath(path: string): boolean {
  return /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|node_modules\/\.(cache|vite))\//.test(path);
}
