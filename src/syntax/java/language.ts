import { posix } from 'node:path';
import { unique } from '../../model/text.ts';
import { outlineFolders, remembering } from '../outlines.ts';
import type { Language, Signature } from '../surface.ts';
import { CONSTRUCTOR } from './members.ts';
import { isModulePath, type JavaModule, readModules } from './modules.ts';
import { type JavaFile, type JavaType, outlineJava } from './outline.ts';

const outline = remembering(outlineJava);

export const java: Language = {
  owns: (path) => path.endsWith('.java'),
  async surface(tree, paths) {
    const modules = await readModules(tree, paths);
    const folders = await outlineFolders(tree, paths, isShippedPath, outline);
    const moduleOfFolder = new Map([...modules].map(([path, module]) => [posix.dirname(path), module]));
    const exported = [...folders].map(([folder, files]) =>
      files.filter((file) => isExported(file, moduleOfFolder.get(folder))),
    );
    const descriptors = paths.filter((path) => isModulePath(path) && tree.paths.has(path));
    const unparsed = [...folders.values()].flat().filter(({ path, isUnparsed }) => isUnparsed && paths.includes(path));
    return {
      signatures: [
        ...exported.flatMap(signaturesOfPackage),
        ...descriptors.flatMap((path) => signaturesOfModule(modules.get(path))),
      ],
      unparsed: [...unparsed.map(({ path }) => path), ...descriptors.filter((path) => !modules.has(path))],
    };
  },
};

/** Maven and Gradle keep tests and benchmarks in source sets of their own. */
function isShippedPath(path: string): boolean {
  return path.endsWith('.java') && !isModulePath(path) && !/(^|\/)src\/(test\w*|\w+Test|it|jmh)\//.test(path);
}

/** Without a module, calling a package `internal` is how a library says that it is not exported. */
function isExported({ packageName }: JavaFile, module: JavaModule | undefined): boolean {
  return module ? module.exported.has(packageName) : !packageName.split('.').includes('internal');
}

function signaturesOfModule(module: JavaModule | undefined): Signature[] {
  if (!module) return [];
  return [...module.exported].map((name) => ({ key: `exports ${name}`, name, path: module.path, shape: 'package' }));
}

function signaturesOfPackage(files: JavaFile[]): Signature[] {
  const names = new Map<JavaType, string>();
  const types = files.flatMap((file) => file.types);
  for (const type of types) {
    if (!type.access) continue;
    if (!type.outer) names.set(type, type.name);
    else if (names.has(type.outer)) names.set(type, `${names.get(type.outer)}.${type.name}`);
  }
  const hidden = types.filter((type) => !names.has(type));
  return files.flatMap(({ packageName, types: declared }) =>
    declared.flatMap((type) => {
      const name = names.get(type);
      if (name === undefined) return [];
      const owner = type.outer && `${packageName}:${names.get(type.outer)}`;
      return signaturesOfType(
        type,
        { key: `${packageName}:${name}`, name, path: type.path, ...(owner && { owner }) },
        hidden,
      );
    }),
  );
}

/** Users cannot name a hidden supertype, but they get its members and its own supertypes through this one. */
function signaturesOfType(type: JavaType, place: Omit<Signature, 'shape'>, hidden: JavaType[]): Signature[] {
  const members: Signature[] = [];
  const supertypes: string[] = [];
  const declared = new Map<string, Signature>();
  const sources = new Set([type]);
  for (const source of sources) {
    for (const { name, identity, shape, parameters, isInherited = false } of source.members) {
      const override = declared.get(identity);
      if (source !== type && (override || identity === CONSTRUCTOR)) {
        if (override) override.isInherited &&= isInherited;
        continue;
      }
      const member = {
        key: `${place.key}#${name}`,
        name: `${place.name}.${name}`,
        path: source.path,
        shape,
        parameters,
        owner: place.key,
        isInherited,
      };
      declared.set(identity, member);
      members.push(member);
    }
    for (const supertype of source.supertypes) {
      const namesakes = hidden.filter(({ name }) => name === supertype.split(' ')[0]);
      const parent = namesakes.find(({ path }) => path === source.path) ?? namesakes.find(({ outer }) => !outer);
      if (parent) sources.add(parent);
      else supertypes.push(supertype);
    }
  }
  return [{ ...place, shape: [type.shape, ...unique(supertypes).sort()].join(' : ') }, ...members];
}
