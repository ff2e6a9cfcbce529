import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../model/json.ts';
import { lstatIfPresent, readTextIfPresent } from '../process/files.ts';

const manifestSchema = z.object({ scripts: z.object({ test: z.string() }) });

const PACKAGE_MANAGERS = [
  ['pnpm-lock.yaml', 'pnpm test'],
  ['yarn.lock', 'yarn test'],
  ['bun.lock', 'bun run test'],
  ['bun.lockb', 'bun run test'],
] as const;

/** The command that the project's own files suggest for its tests. */
export function detectTestCommand(root: string): string | undefined {
  const has = (name: string): boolean => existsSync(join(root, name));
  const read = (name: string): string =>
    (lstatIfPresent(join(root, name))?.isFile() && readTextIfPresent(join(root, name))) || '';

  if (hasTestScript(read('package.json'))) return PACKAGE_MANAGERS.find(([lock]) => has(lock))?.[1] ?? 'npm test';
  if (has('Cargo.toml')) return 'cargo test';
  if (has('go.mod')) return 'go test ./...';
  const namesPytest = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'].some(
    (name) => read(name).includes('pytest'),
  );
  if (namesPytest || ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some(has))
    return has('uv.lock') ? 'uv run pytest' : has('poetry.lock') ? 'poetry run pytest' : 'pytest';
  if (has('pom.xml')) return has('mvnw') ? './mvnw test' : 'mvn test';
  if (has('build.gradle') || has('build.gradle.kts')) return has('gradlew') ? './gradlew test' : 'gradle test';
  if (has('Gemfile') && has('spec')) return 'bundle exec rspec';
  if (has('Gemfile') && has('Rakefile')) return 'bundle exec rake test';
  return /^test\s*:(?!=)/m.test(read('Makefile')) ? 'make test' : undefined;
}

function hasTestScript(manifest: string): boolean {
  const script = parseJson(manifest, manifestSchema)?.scripts.test ?? '';
  // `npm init` writes a script that only fails.
  return script.trim() !== '' && !script.includes('no test specified');
}

const INSTALLERS = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  ['.yarnrc.yml', 'yarn install --immutable'],
  ['yarn.lock', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun install --frozen-lockfile'],
  ['bun.lockb', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm ci'],
  ['npm-shrinkwrap.json', 'npm ci'],
  ['uv.lock', 'uv sync'],
  ['poetry.lock', 'poetry install'],
  ['Gemfile.lock', 'bundle install'],
  ['composer.lock', 'composer install'],
] as const;

/** The command that installs a fresh copy's locked dependencies. Cargo, Go, Maven and Gradle fetch their own. */
export function detectSetupCommand(root: string): string | undefined {
  return INSTALLERS.find(([file]) => existsSync(join(root, file)))?.[1];
}
