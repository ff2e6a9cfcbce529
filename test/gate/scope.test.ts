import { expect, test } from 'vitest';
import { judgeScope } from '../../src/gate/scope.ts';

const scope = {
  changedPaths: ['app/[id].tsx', 'db/changed.ts'],
  inScope: ['lib/', 'web/**/*.css'],
  nonGoals: ['db', 'test/slow/**'],
  widenedBy: ['db/widened.ts'],
  isExcluded: (path) => path === 'lib/excluded.ts',
};
const stretching = (fix, earlier = {}) =>
  judgeScope(new Map(Object.entries(fix)), new Map(Object.entries(earlier)), scope).map(({ path }) => path);

test.each([
  'app/[id].tsx',
  'lib/deep/a.ts',
  'web/a/b.css',
  'test/a.ts',
  'pkg/a_test.go',
  'db/widened.ts',
  'src/a.cy.js',
  'src/main/ipc.test.ts',
  'spec/cassettes/a.yml',
  'src/test-utils.js',
  'spec/a_spec.rb',
  'app/src/androidTest/A.kt',
])('%s fits', (path) => {
  expect(stretching({ [path]: 500 })).toEqual([]);
});

test.each([
  'app/i.tsx',
  'library/a.ts',
  'web/a.ts',
  'db/changed.ts',
  'test/slow/a.ts',
  'lib/excluded.ts',
  'contest/a.ts',
  'AGENTS.md',
  'api/openapi-spec.yaml',
  'kube/pod_spec.go',
  'src/main/java/spec/K.java',
  'src/main/java/a/LoadTest.java',
  'scripts/test.sh',
  'src/ab-test.ts',
  '.github/workflows/test.yml',
])('%s stretches', (path) => {
  expect(stretching({ [path]: 1, 'lib/a.ts': 1 })).toEqual([path]);
});

test('companions share 20 lines over the whole run', () => {
  expect(stretching({ 'README.md': 12, 'types.d.ts': 8 })).toEqual([]);
  expect(stretching({ 'README.md': 12 }, { 'CHANGELOG.md': 9 })).toEqual(['README.md']);
});
