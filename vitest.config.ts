import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.ts'],
    // Most of a test's time is spent waiting for subprocesses.
    slowTestThreshold: 30_000,
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: ['test/vendor/**', 'test/crash/**', 'test/browser/**', 'test/integrations/**', 'test/install/**'],
          testTimeout: 180_000,
        },
      },
      { test: { name: 'crash', include: ['test/crash/*.test.ts'], testTimeout: 240_000 } },
      { test: { name: 'browser', include: ['test/browser/*.test.ts'], testTimeout: 120_000, hookTimeout: 120_000 } },
      {
        test: {
          name: 'integrations',
          include: ['test/integrations/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 600_000,
        },
      },
      { test: { name: 'install', include: ['test/install/*.test.ts'], testTimeout: 600_000, hookTimeout: 600_000 } },
      { test: { name: 'record', include: ['test/fixtures/record.ts'], testTimeout: 300_000 } },
      { test: { name: 'vendor', include: ['test/vendor/*.test.ts'], testTimeout: 300_000 } },
    ],
  },
});
