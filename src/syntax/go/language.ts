import { outlineFolders, remembering } from '../outlines.ts';
import type { Language, Signature } from '../surface.ts';
import { type Declaration, type GoFile, isExported, outlineGo } from './outline.ts';

const outline = remembering(outlineGo);

export const go: Language = {
  owns: (path) => path.endsWith('.go'),
  async surface(tree, paths) {
    const folders = [...(await outlineFolders(tree, paths, isImportablePath, outline))];
    const files = folders.flatMap(([, members]) => members);
    return {
      signatures: folders.flatMap(([folder, members]) => signaturesOfFolder(folder, members)),
      unparsed: files.flatMap(({ path, isUnparsed }) => (isUnparsed && paths.includes(path) ? path : [])),
    };
  },
};

/** The go tool itself passes over names that start with a dot or an underscore. */
function isImportablePath(path: string): boolean {
  return path.endsWith('.go') && !/(^|\/)((internal|vendor|testdata)\/|[._])|_test\.go$/.test(path);
}

function signaturesOfFolder(folder: string, files: GoFile[]): Signature[] {
  const packageNames = new Set(
    files.flatMap(({ packageName = 'main' }) => (packageName === 'main' ? [] : packageName)),
  );
  return [...packageNames].flatMap((name) => {
    const declarations = files.flatMap((file) => (file.packageName === name ? file.declarations : []));
    return signaturesOfPackage(`${folder}:${name}`, declarations);
  });
}

function signaturesOfPackage(packageKey: string, declarations: Declaration[]): Signature[] {
  const topLevel = new Map<string, Declaration[]>();
  const members = new Map<string, Declaration[]>();
  for (const declaration of declarations) {
    const [index, name] = declaration.owner === undefined ? [topLevel, declaration.name] : [members, declaration.owner];
    index.set(name, [...(index.get(name) ?? []), declaration]);
  }

  const signatures: Signature[] = [];
  const reached = new Set([...topLevel.keys()].filter(isExported));
  const publish = (name: string, { path, shape, parameters }: Declaration, owner?: string): void => {
    signatures.push({
      key: `${packageKey}.${name}`,
      name,
      path,
      shape,
      parameters,
      ...(owner && { owner: `${packageKey}.${owner}` }),
    });
    // Users can hold a value of an unexported type that a signature names, and call its methods.
    for (const word of shape.split(' ')) if (topLevel.get(word)?.[0]?.shape.startsWith('type ')) reached.add(word);
  };
  for (const name of reached) {
    for (const declaration of topLevel.get(name) ?? []) publish(name, declaration);
    for (const member of exportedMembersOf(name, members)) publish(`${name}.${member.name}`, member, name);
  }
  return signatures;
}

/** A type's own exported members, and those promoted from the unexported types that it embeds. */
function exportedMembersOf(type: string, members: ReadonlyMap<string, Declaration[]>): Declaration[] {
  const found: Declaration[] = [];
  const sources = new Set([type]);
  for (const source of sources) {
    const shadowed = new Set(found.map(({ name }) => name));
    for (const member of members.get(source) ?? []) {
      if (shadowed.has(member.name)) continue;
      if (isExported(member.name)) found.push(member);
      else if (member.isEmbedded) sources.add(member.name);
    }
  }
  return found;
}
