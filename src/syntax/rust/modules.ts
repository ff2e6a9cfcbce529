import { posix } from 'node:path';
import type { SourceTree } from '../../model/source-tree.ts';
import { remembering } from '../outlines.ts';
import { type Contents, outlineRust, type Submodule } from './outline.ts';

export interface Module {
  /** The file that it is written in. */
  path: string;
  contents: Contents;
  parent: Module | undefined;
  children: { binding: Submodule; module: Module }[];
}

export interface ModuleTree {
  root: Module;
  modules: Module[];
  unparsed: string[];
}

interface Placed {
  module: Module;
  /** Where the files of its submodules are. */
  folder: string;
  /** What `#[path]` starts from, which differs in a file that is not called `mod.rs`. */
  base: string;
}

interface WantedFile {
  path: string;
  folder: string;
  declarer?: { module: Module; binding: Submodule };
}

const outline = remembering(outlineRust);

/** Follows `mod` declarations from a root file, with one read for each level of files. */
export async function loadModules(tree: SourceTree, rootPath: string): Promise<ModuleTree | undefined> {
  const modules: Module[] = [];
  const unparsed: string[] = [];
  const byFile = new Map<string, Module>();
  let wanted: WantedFile[] = [{ path: rootPath, folder: posix.dirname(rootPath) }];
  while (wanted.length > 0) {
    const texts = await tree.read(wanted.map(({ path }) => path));
    const placed: Placed[] = [];
    for (const { path, folder, declarer } of wanted) {
      // `#[path]` can name a file twice, or in a circle.
      let module = byFile.get(path);
      if (!module) {
        const { contents, isUnparsed } = await outline(path, texts.get(path) ?? '');
        if (isUnparsed) unparsed.push(path);
        module = { path, contents, parent: declarer?.module, children: [] };
        byFile.set(path, module);
        placed.push({ module, folder, base: posix.dirname(path) });
      }
      declarer?.module.children.push({ binding: declarer.binding, module });
    }
    wanted = [];
    for (const place of placed) {
      modules.push(place.module);
      for (const binding of place.module.contents.submodules) {
        if (binding.inline) placed.push(placeInline(place, binding, binding.inline));
        else wanted.push(...filesOf(place, binding).filter(({ path }) => tree.paths.has(path)));
      }
    }
  }
  const [root] = modules;
  return root && { root, modules, unparsed };
}

function placeInline({ module: parent, folder, base }: Placed, binding: Submodule, contents: Contents): Placed {
  const module: Module = { path: parent.path, contents, parent, children: [] };
  parent.children.push({ binding, module });
  const [location] = binding.locations;
  const inner = location === undefined ? posix.join(folder, fileNameOf(binding)) : posix.join(base, location);
  return { module, folder: inner, base: inner };
}

function filesOf({ module, folder, base }: Placed, binding: Submodule): WantedFile[] {
  const declarer = { module, binding };
  const located = binding.locations.map((location) => posix.join(base, location));
  if (located.length > 0) return located.map((path) => ({ path, folder: posix.dirname(path), declarer }));
  const inner = posix.join(folder, fileNameOf(binding));
  return [`${inner}.rs`, `${inner}/mod.rs`].map((path) => ({ path, folder: inner, declarer }));
}

function fileNameOf({ name }: Submodule): string {
  return name.replace(/^r#/, '');
}
