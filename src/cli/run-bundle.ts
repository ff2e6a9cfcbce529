import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

/** Bytecode is good for one build of Node only. Under any other the bundle is compiled as usual. */
export function bytecodeFile(bundle: URL): URL {
  return new URL(`main-${process.version}-${process.platform}-${process.arch}.bytecode`, bundle);
}

export function compileBundle(bundle: URL, cachedData?: Buffer): Script {
  const source = `(function (require, bundleUrl) {${readFileSync(bundle, 'utf8')}\n})`;
  return new Script(source, { filename: fileURLToPath(bundle), cachedData });
}

/** Compiling the bundle takes longer than a short run's own work, so the build leaves its bytecode beside it. */
export function runBundle(bundle: URL): void {
  const bytecode = bytecodeFile(bundle);
  const script = compileBundle(bundle, existsSync(bytecode) ? readFileSync(bytecode) : undefined);
  script.runInThisContext()(createRequire(bundle), bundle.href);
}
