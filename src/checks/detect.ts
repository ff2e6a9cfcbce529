import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { lstatIfPresent, readTextIfPresent } from '../process/files.ts';
import { isFitForCheck, readManifest, recipeCommands, scriptCommands } from './project-scripts.ts';

const PACKAGE_MANAGERS = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
] as const;

const PYTHON_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];

/** The files at a project's root. */
class Project {
  constructor(private readonly root: string) {}

  has(...names: string[]): boolean {
    return names.some((name) => existsSync(join(this.root, name)));
  }

  read(name: string): string {
    const path = join(this.root, name);
    return (lstatIfPresent(path)?.isFile() && readTextIfPresent(path)) || '';
  }

  /** The first of these scripts in package.json that can serve as a check. */
  script(...names: string[]): string | undefined {
    const manifest = readManifest(this.read('package.json'));
    const name = names.find((each) => {
      const commands = scriptCommands(manifest, each);
      // `npm init` writes a script that only fails.
      return isFitForCheck(commands) && !commands[0]?.includes('no test specified');
    });
    const [named] = /^(pnpm|yarn|bun)(?=@)/.exec(manifest.packageManager ?? '') ?? [];
    const manager = PACKAGE_MANAGERS.find(([lock]) => this.has(lock))?.[1] ?? named ?? 'npm';
    // `bun test` is Bun's own runner.
    return name && `${manager} ${name === 'test' && manager !== 'bun' ? name : `run ${name}`}`;
  }

  target(name: string): string | undefined {
    const makefile = this.read('GNUmakefile') || this.read('makefile') || this.read('Makefile');
    return isFitForCheck(recipeCommands(makefile, name)) ? `make ${name}` : undefined;
  }

  /** A Python tool that the project names or has a file for, as it is run there. */
  python(command: string, ...ownFiles: string[]): string | undefined {
    const tool = new RegExp(`\\b${command.split(' ')[0]}\\b`);
    if (!this.has(...ownFiles) && !PYTHON_FILES.some((name) => tool.test(this.read(name)))) return undefined;
    return `${this.has('uv.lock') ? 'uv run ' : this.has('poetry.lock') ? 'poetry run ' : ''}${command}`;
  }
}

/** The command that the project's own files suggest for its tests. */
export function detectTestCommand(root: string): string | undefined {
  const project = new Project(root);
  const script = project.script('test', 'test:ci', 'test:run');
  if (script) return script;
  if (project.has('Cargo.toml')) return 'cargo test';
  if (project.has('go.mod')) return 'go test ./...';
  const pytest = project.python('pytest', 'pytest.ini', 'conftest.py', 'tests/conftest.py');
  if (pytest) return pytest;
  if (project.has('pom.xml')) return project.has('mvnw') ? './mvnw test' : 'mvn test';
  if (project.has('build.gradle', 'build.gradle.kts')) return project.has('gradlew') ? './gradlew test' : 'gradle test';
  if (project.has('Gemfile') && project.has('spec')) return 'bundle exec rspec';
  if (project.has('Gemfile') && project.has('Rakefile')) return 'bundle exec rake test';
  return project.target('test');
}

/** The same for its linter. The project's own word comes before its language's usual tool. */
export function detectLintCommand(root: string): string | undefined {
  const project = new Project(root);
  const own = project.script('lint', 'lint:check', 'lint:ci') ?? project.target('lint');
  if (own) return own;
  if (project.has('Cargo.toml')) return 'cargo clippy';
  if (project.has(...['yml', 'yaml', 'toml', 'json'].map((extension) => `.golangci.${extension}`)))
    return 'golangci-lint run';
  if (project.has('go.mod')) return 'go vet ./...';
  if (project.has('Gemfile') && project.has('.rubocop.yml')) return 'bundle exec rubocop';
  // Ruff's settings can turn fixing on.
  return project.python('ruff check --no-fix', 'ruff.toml', '.ruff.toml') ?? project.python('flake8', '.flake8');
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
