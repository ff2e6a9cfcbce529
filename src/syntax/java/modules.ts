import { posix } from 'node:path';
import { isTestPath } from '../../model/path-kinds.ts';
import { parentsOf } from '../../model/paths.ts';
import type { SourceTree } from '../../model/source-tree.ts';
import { childOf, hidesDeclarations, partsOf } from '../nodes.ts';
import { parseSource } from '../parse.ts';
import { dottedNameIn } from './types.ts';

export interface JavaModule {
  path: string;
  /** The packages exported to everyone, not just to named friends. */
  exported: Set<string>;
}

export function isModulePath(path: string): boolean {
  return posix.basename(path) === 'module-info.java';
}

/** The module that each of `paths` is in. A path in none, or in one that does not parse, is left out. */
export async function readModules(tree: SourceTree, paths: readonly string[]): Promise<Map<string, JavaModule>> {
  const descriptors = [...tree.paths].filter((path) => isModulePath(path) && !isTestPath(path)).sort();
  const homes = paths.map((path) => ({ path, descriptor: descriptorOf(path, descriptors) }));
  const modules = new Map<string | undefined, JavaModule | undefined>();
  for (const [path, text] of await tree.read(homes.flatMap(({ descriptor }) => descriptor ?? []))) {
    modules.set(path, await parseModule(path, text));
  }
  return new Map(
    homes.flatMap(({ path, descriptor }) => {
      const module = modules.get(descriptor);
      return module ? [[path, module]] : [];
    }),
  );
}

function descriptorOf(path: string, descriptors: string[]): string | undefined {
  const above = ['.', ...parentsOf(path)].map((folder) => posix.join(folder, 'module-info.java'));
  // A library that still supports Java 8 keeps its descriptor apart, in a folder such as `src/main/java9`.
  const sources = /^(.*\/)?src\/(?=main\/)/.exec(path)?.[0];
  return (
    above.findLast((candidate) => descriptors.includes(candidate)) ??
    descriptors.find((candidate) => sources !== undefined && candidate.startsWith(sources))
  );
}

async function parseModule(path: string, text: string): Promise<JavaModule | undefined> {
  const body = childOf(await parseSource('java', text), 'module_declaration')?.field('body');
  if (!body || hidesDeclarations(body, /\bexports\b/)) return undefined;
  const exports = partsOf(body).filter((part) => part.kind() === 'exports_module_directive' && !childOf(part, 'to'));
  return { path, exported: new Set(exports.map(dottedNameIn)) };
}
