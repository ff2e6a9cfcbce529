import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ALL = 'dist/all-types';

/** tsc declares every module that the entry reaches. Only those that its types reach are shipped. */
export function writeDeclarations() {
  const tsc = ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json', '--outDir', ALL];
  execFileSync(process.execPath, tsc, { stdio: 'inherit' });
  const needed = new Set(['index.d.ts']);
  for (const file of needed) {
    cpSync(join(ALL, file), join('dist', file));
    for (const [, path] of readFileSync(join(ALL, file), 'utf8').matchAll(/(?:from |import\()['"](\.[^'"]+)\.ts['"]/g))
      needed.add(join(dirname(file), `${path}.d.ts`));
  }
  rmSync(ALL, { recursive: true });
}
