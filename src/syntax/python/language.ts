import { posix } from 'node:path';
import { parentsOf } from '../../model/paths.ts';
import type { SourceTree } from '../../model/source-tree.ts';
import { unique } from '../../model/text.ts';
import type { Locate, Target } from '../graph/resolver.ts';
import { type Entry, moduleReader, Survey } from '../graph/survey.ts';
import type { Language, Surface } from '../surface.ts';
import { findPublicModules, isPython, moduleStem } from './layout.ts';
import { readModule } from './module.ts';

const read = moduleReader(readModule);

export const python: Language = { owns: isPython, surface };

async function surface(tree: SourceTree, paths: readonly string[]): Promise<Surface> {
  const stems = unique((await findPublicModules(tree, paths)).map(moduleStem));
  // Keys are dotted, so that a submodule has the same ones whether or not its package imports it.
  const entries = stems.map(
    (stem): Entry => ({ key: stem.replaceAll('/', '.'), name: stem, paths: filesFor(stem, tree.paths) }),
  );
  const survey = new Survey(tree, read);
  const signatures = await survey.signatures(entries, locateIn(tree.paths), '');
  return { signatures, unparsed: survey.brokenAmong(paths) };
}

/** A module's source and its stub. */
function filesFor(stem: string, files: ReadonlySet<string>): string[] {
  const index = posix.join(stem, '__init__');
  return [`${index}.py`, `${index}.pyi`, `${stem}.py`, `${stem}.pyi`].filter((path) => files.has(path));
}

function locateIn(files: ReadonlySet<string>): Locate {
  return (module, names, importer) => {
    const dots = module.search(/[^.]|$/);
    const inner = module.slice(dots).replaceAll('.', '/');
    const bases = dots > 0 ? [posix.join(importer, '../'.repeat(dots), '.')] : importRoots(importer, files);
    for (const stem of bases.map((base) => posix.join(base, inner).replace(/\/$/, ''))) {
      // `from package import name` takes an attribute if there is one, and otherwise a submodule.
      const targets: Target[] = [
        { paths: filesFor(stem, files), names },
        { paths: names[0] ? filesFor(posix.join(stem, names[0]), files) : [], names: [] },
      ].filter(({ paths }) => paths.length > 0);
      if (targets.length > 0) return targets;
    }
    return [];
  };
}

/** The folders above a file that are not packages themselves, nearest first. */
function importRoots(importer: string, files: ReadonlySet<string>): string[] {
  return ['.', ...parentsOf(importer)].filter((folder) => !files.has(posix.join(folder, '__init__.py'))).reverse();
}
