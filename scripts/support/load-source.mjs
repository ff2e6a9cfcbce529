import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** The exports of some TypeScript modules of `src`, which the package does not export. */
export async function loadSource(...modules) {
  // Under node_modules, from where the bundle finds its packages.
  const outfile = `${root}node_modules/.cache/lapping-source-${randomUUID()}.mjs`;
  const contents = modules.map((module) => `export * from './src/${module}';`).join('\n');
  await build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    packages: 'external',
    format: 'esm',
    platform: 'node',
  });
  process.on('exit', () => rmSync(outfile, { force: true }));
  return import(pathToFileURL(outfile));
}
