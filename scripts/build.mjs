import { execFileSync } from 'node:child_process';
import { chmod, readFile, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licenceNotices } from './support/licence-notices.mjs';

/** esbuild keeps all of a re-exported namespace, here with every locale, but drops what an imported one does not use. */
const trimZod = {
  name: 'trim-zod',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace("import { z } from 'zod';", "import * as z from 'zod';"),
      loader: 'ts',
    }));
  },
};

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { lapping: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist',
  // Node takes longer to find and link the packages' hundreds of files than to run them.
  bundle: true,
  external: ['@ast-grep/*'],
  // Commands are imported lazily, so `--help` and `--version` load none of the engine.
  splitting: true,
  // jsonc-parser's `main` hides its imports from a bundler.
  mainFields: ['module', 'main'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module';\nconst require = requireFrom(import.meta.url);",
  },
  plugins: [trimZod],
  format: 'esm',
  platform: 'node',
  target: 'node20',
  metafile: true,
  logLevel: 'warning',
});
await writeFile('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(Object.keys(metafile.inputs)));
await chmod('dist/lapping.js', 0o755);
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});
