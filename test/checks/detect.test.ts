import { expect, test } from 'vitest';
import { detectLintCommand, detectTestCommand } from '../../src/checks/detect.ts';
import { Sandbox } from '../support/sandbox.ts';

const manifest = (script) => JSON.stringify({ scripts: { test: script } });
const scripts = (all, more = {}) => ({ 'package.json': JSON.stringify({ scripts: all, ...more }) });

test.each([
  [{ 'package.json': `\uFEFF${manifest('vitest run')}` }, 'npm test'],
  [{ 'package.json': manifest('jest'), 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': manifest('echo "Error: no test specified" && exit 1') }, undefined],
  [{ 'package.json': '{', 'go.mod': '' }, 'go test ./...'],
  [scripts({ test: 'jest --watchAll' }), undefined],
  [scripts({ test: 'jest --watchAll=false --watchman' }), 'npm test'],
  [scripts({ test: 'vitest watch', 'test:run': 'vitest run' }), 'npm run test:run'],
  [scripts({ test: 'jest' }, { packageManager: 'yarn@4.5.0' }), 'yarn test'],
  [{ ...scripts({ test: 'vitest run' }), 'bun.lock': '' }, 'bun run test'],
  [{ 'Cargo.toml': '' }, 'cargo test'],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]', 'uv.lock': '' }, 'uv run pytest'],
  [{ 'pom.xml': '' }, 'mvn test'],
  [{ 'build.gradle.kts': '', gradlew: '' }, './gradlew test'],
  [{ Gemfile: '', 'spec/a_spec.rb': '' }, 'bundle exec rspec'],
  [{ Makefile: 'all:\ntest: all\n' }, 'make test'],
  [{ Makefile: 'test := 1\n' }, undefined],
])('%j suggests %s', (files, command) => {
  const box = new Sandbox();
  box.write(files);
  expect(detectTestCommand(box.root)).toBe(command);
});

test.each([
  [scripts({ lint: 'eslint . --fix-dry-run' }), 'npm run lint'],
  [{ ...scripts({ lint: 'prettier --check . && tsc' }), 'pnpm-lock.yaml': '' }, 'pnpm run lint'],
  [scripts({ lint: 'eslint .', 'lint:fix': 'npm run lint -- --fix' }), 'npm run lint'],
  [scripts({ lint: 'eslint --fix .' }), undefined],
  [scripts({ lint: 'biome check --write .', 'lint:ci': 'biome ci .' }), 'npm run lint:ci'],
  [scripts({ lint: 'eslint . && prettier -w src' }), undefined],
  [scripts({ lint: 'tsc --noEmit --watch' }), undefined],
  [scripts({ lint: 'npm run format && eslint .', format: 'prettier --write .' }), undefined],
  [scripts({ lint: 'run-p "lint:*"', 'lint:css': 'stylelint --fix src' }), undefined],
  [scripts({ lint: 'eslint .', prelint: 'dprint fmt' }), undefined],
  [scripts({ lint: 'npm run lint' }), 'npm run lint'],
  [scripts({ lint: 7 }), undefined],
  [{ Makefile: 'lint: vet\n\tblack --check .\nvet:\n\tgo vet\n\nfmt:\n\tblack .\n', 'go.mod': '' }, 'make lint'],
  [{ Makefile: 'lint: fmt\r\n\tflake8\r\n\r\nfmt:\r\n\tblack .\r\n' }, undefined],
  [{ Makefile: 'lint:\n\t$(MAKE) fmt\n\nfmt:\n\tgofmt -s \\\n\t  -w .\n', 'go.mod': '' }, 'go vet ./...'],
  [{ Makefile: '.PHONY: lint\nall:\n' }, undefined],
  [{ 'Cargo.toml': '' }, 'cargo clippy'],
  [{ 'go.mod': '', '.golangci.yml': '' }, 'golangci-lint run'],
  [{ 'pyproject.toml': '[tool.ruff]\nfix = true', 'poetry.lock': '' }, 'poetry run ruff check --no-fix'],
  [{ 'requirements.txt': 'scruffy\n', '.flake8': '' }, 'flake8'],
  [{ Gemfile: '', '.rubocop.yml': '' }, 'bundle exec rubocop'],
])('%j is linted with %s', (files, command) => {
  const box = new Sandbox();
  box.write(files);
  expect(detectLintCommand(box.root)).toBe(command);
});
