import { chmod, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { build } from 'esbuild';
import { writeDeclarations } from './support/declarations.mjs';
import { licenceNotices } from './support/licence-notices.mjs';
import { loadSource } from './support/load-source.mjs';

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

/** A fifth of the bundle. secretlint loads it for the extension `.p12` alone, which `rules/secretlint.ts` never gives. */
const dropP12Reader = {
  name: 'drop-p12-reader',
  setup({ onLoad }) {
    onLoad({ filter: /secretlint-rule-preset-recommend.*\.js$/ }, async ({ path }) =>
      (await readFile(path, 'utf8')).includes('pkcs12FromAsn1 = ') ? { contents: 'export {};' } : undefined,
    );
  },
};

/** Node reads ASCII several times as fast. esbuild leaves other characters in patterns, comments and tagged templates. */
async function escapeToAscii(file) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  await writeFile(file, (await readFile(file, 'utf8')).replace(/(?<!\\)[\x80-\uffff]/g, escaped));
}

async function writeBytecode(bundle) {
  const { bytecodeFile, compileBundle } = await loadSource('cli/run-bundle.ts');
  // V8 would leave each function until its first call. It takes bytecode only under the flags that it was saved with.
  setFlagsFromString('--no-lazy');
  const script = compileBundle(bundle);
  setFlagsFromString('--lazy');
  await writeFile(bytecodeFile(bundle), script.createCachedData());
}

async function writeSchemas() {
  const { jsonSchema, SCHEMA_NAMES } = await loadSource('cli/json-schemas.ts', 'cli/tool-names.ts');
  await mkdir('dist/schemas');
  for (const name of SCHEMA_NAMES)
    await writeFile(`dist/schemas/${name}.schema.json`, `${JSON.stringify(jsonSchema(name), null, 2)}\n`);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
await rm('dist', { recursive: true, force: true });
const common = { bundle: true, platform: 'node', target: 'node20', metafile: true, logLevel: 'warning' };
const builds = await Promise.all([
  build({ ...common, entryPoints: { lapping: 'src/cli/launch.ts' }, outdir: 'dist', format: 'esm' }),
  // The library shares its packages with its caller, so that its schemas are the caller's zod's.
  build({
    ...common,
    entryPoints: ['src/index.ts'],
    outdir: 'dist',
    chunkNames: 'library/[name]-[hash]',
    format: 'esm',
    packages: 'external',
    splitting: true,
  }),
  // Node takes longer to find and link the packages' hundreds of files than to run them.
  build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/main.cjs',
    // Native, or large and needed by one command: every start would pay for reading them.
    external: ['@ast-grep/*', '@modelcontextprotocol/*', 'yaml'],
    // Node 20 takes bytecode for a script only. A module that is imported lazily is still run lazily.
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl' },
    // jsonc-parser's `main` hides its imports from a bundler.
    mainFields: ['module', 'main'],
    plugins: [trimZod, dropP12Reader],
  }),
]);
await escapeToAscii('dist/main.cjs');
await writeBytecode(pathToFileURL('dist/main.cjs'));
const bundled = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
await writeFile('dist/THIRD-PARTY-NOTICES.txt', licenceNotices(bundled));
await chmod('dist/lapping.js', 0o755);
await writeSchemas();
writeDeclarations();
