import { expect, test } from 'vitest';
import { detectTestCommand } from '../../src/checks/detect.ts';
import { Sandbox } from '../support/sandbox.ts';

const manifest = (script) => JSON.stringify({ scripts: { test: script } });

test.each([
  [{ 'package.json': `\uFEFF${manifest('vitest run')}` }, 'npm test'],
  [{ 'package.json': manifest('jest'), 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': manifest('echo "Error: no test specified" && exit 1') }, undefined],
  [{ 'package.json': '{', 'go.mod': '' }, 'go test ./...'],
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
