import { describe, expect, test } from 'vitest';
import { judgeFormats } from '../../src/gate/formats.ts';

const judge = (paths, { touched = [], guarded = [] } = {}) =>
  judgeFormats(paths, { touched: new Set(touched), guarded });

const FORMATS = {
  schema: [
    'api/user.proto',
    'src/schema.graphql',
    'prisma/schema.prisma',
    'events/click.avsc',
    'config.schema.json',
    'db/schema.rb',
    'db/structure.sql',
    'schemas/v1/order.json',
    'docs/openapi.yaml',
    'spec/swagger.v2.json',
  ],
  migration: [
    'db/migrate/001.sql',
    'shop/migrations/0002_price.py',
    'prisma/migrations/2020_init/migration.sql',
    'Data/Migrations/Initial.cs',
    'alembic/versions/ab12_add_price.py',
    'src/main/resources/sql/V2_1__price.sql',
    'src/migration/1-a.ts',
    'src/migration/1700000000000-AddPrice.js',
    'sql/003_price.up.sql',
  ],
  'CI workflow': [
    '.github/workflows/ci.yml',
    '.github/workflows/test.yml',
    '.github/actions/test/action.yml',
    '.gitlab-ci.yml',
    '.circleci/config.yml',
    'ci/Jenkinsfile',
    'azure-pipelines.yml',
    '.travis.yml',
    '.buildkite/pipeline.yaml',
  ],
  'config format': [
    '.env.example',
    'web/.env.local.sample',
    'config/database.yml',
    'config/test.json',
    'src/main/resources/application-test.yml',
    'config.toml',
    'src/main/resources/application-prod.properties',
    'appsettings.Development.json',
    'packages/core/tsconfig.build.json',
  ],
};

describe.each(Object.entries(FORMATS))('a %s', (kind, paths) => {
  test.each(paths)('is found at %s', (path) => {
    expect(judge([path])).toEqual([{ rule: 'format', path, reason: `changes the ${kind} ${path}` }]);
  });
});

test.each([
  'src/config.ts',
  'src/schema.ts',
  'src/config/load.ts',
  'src/migrate.ts',
  'src/migration/plan.ts',
  'src/migration/1-a.test.ts',
  'test/config/app.yml',
  'spec/dummy/db/schema.rb',
  'config/locales/en.yml',
  'config/package.json',
  'config/package-lock.json',
  'migrations/README.md',
  'docs/migrations/to-v2.md',
  'test/schema.graphql',
  'tests/migrations/test_order.py',
  'src/migrations/order.test.ts',
  'test/fixtures/.github/workflows/ci.yml',
  '.github/ISSUE_TEMPLATE/config.yml',
  '.vscode/settings.json',
])('%s is no format', (path) => {
  expect(judge([path])).toEqual([]);
});

test('a format that the change had touched may be changed again', () => {
  const breaches = judge(['a.proto', 'b.proto', 'wire.bin'], { touched: ['a.proto', 'wire.bin'], guarded: ['*.bin'] });
  expect(breaches.map(({ path }) => path)).toEqual(['b.proto']);
});

test("a project's own globs hold at any depth, and for fixtures", () => {
  const breaches = judge(['src/wire.ts', 'test/fixtures/v1.json', 'src/other.ts'], {
    guarded: ['wire.ts', 'test/fixtures'],
  });
  expect(breaches.map(({ reason }) => reason)).toEqual([
    'changes the guarded file src/wire.ts',
    'changes the guarded file test/fixtures/v1.json',
  ]);
});
