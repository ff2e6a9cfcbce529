import { onTestFinished, vi } from 'vitest';
import { openRepository } from '../../src/git/repository.ts';

/** Opens a sandbox's repository in this process, which has the sandbox's environment alone until the test ends. */
export function openInProcess(box, env = {}) {
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...box.env, ...env })) vi.stubEnv(name, value);
  return openRepository(box.root);
}
