import type { Breach } from '../model/breach.ts';
import { groupBy } from '../model/group-by.ts';
import { isTestPath } from '../model/path-kinds.ts';
import type { FixVersions } from '../model/source-tree.ts';
import { unique } from '../model/text.ts';
import { LANGUAGES } from '../syntax/languages.ts';
import { isProgramPath } from '../syntax/programs.ts';
import type { Language, Signature, Surface } from '../syntax/surface.ts';
import { VALUE } from '../syntax/surface.ts';

interface SignatureRuling {
  breaches: Breach[];
  /** Source files of the fix that the rule could not be applied to. */
  unchecked: string[];
}

/** The public signatures that a fix changes, apart from those that the user's change had touched already. */
export async function judgeSignatures(versions: FixVersions): Promise<SignatureRuling> {
  const paths = versions.paths.filter((path) => !isTestPath(path));
  const unchecked = paths.filter((path) => isProgramPath(path) && !LANGUAGES.some(({ owns }) => owns(path)));
  const breaches: Breach[] = [];
  for (const language of LANGUAGES) {
    const owned = paths.filter(language.owns);
    if (owned.length === 0) continue;
    const ruling = await judgeLanguage(language, { ...versions, paths: owned });
    breaches.push(...ruling.breaches);
    unchecked.push(...ruling.unchecked);
  }
  return { breaches, unchecked };
}

async function judgeLanguage(language: Language, versions: FixVersions): Promise<SignatureRuling> {
  const before = await language.surface(versions.before, versions.paths);
  const after = await language.surface(versions.after, versions.paths);
  const unchecked = unique([...before.unparsed, ...after.unparsed]);
  const changes = compare(before, after).filter(({ signature }) => !unchecked.includes(signature.path));
  if (changes.length === 0) return { breaches: [], unchecked };

  const own = compare(await language.surface(versions.base, versions.paths), before);
  const touched = new Set(own.map(({ signature }) => signature.key));
  const introduced = new Set(own.flatMap(({ verb, signature }) => (verb === 'adds' ? signature.key : [])));
  const changed = new Set(changes.flatMap(({ verb, signature }) => (verb === 'changes' ? [] : signature.key)));
  const breaking = changes
    .filter(({ isOverlooked }) => !isOverlooked)
    .filter(({ signature: { key, owner = '' } }) => !touched.has(key) && !introduced.has(owner) && !changed.has(owner));
  return { breaches: withoutAliases(breaking).map(toBreach), unchecked };
}

/** What users reach both as `parse` and as `core.parse` is one change. */
function withoutAliases(changes: readonly SignatureChange[]): SignatureChange[] {
  const labelOf = ({ verb, signature }: SignatureChange, name = signature.name): string =>
    `${verb} ${signature.path} ${name}`;
  const byLabel = new Map(changes.map((change) => [labelOf(change), change]));
  return [...byLabel.values()].filter((change) => {
    const parts = change.signature.name.split('.');
    return !parts.some(
      (_, index) =>
        index > 0 &&
        byLabel.get(labelOf(change, parts.slice(index).join('.')))?.signature.shape === change.signature.shape,
    );
  });
}

function toBreach({ verb, signature: { name, path } }: SignatureChange): Breach {
  const what = verb === 'changes' ? `the public signature of ${name}` : `the public name ${name}`;
  return { rule: 'signature', path, reason: `${verb} ${what} in ${path}` };
}

interface SignatureChange {
  verb: 'adds' | 'removes' | 'changes';
  signature: Signature;
  /** Both versions must allow it, or a fix could hide a change by rewriting the declaration. */
  isOverlooked: boolean;
}

function compare(before: Surface, after: Surface): SignatureChange[] {
  const [old, now] = [byKey(before), byKey(after)];
  const keys = [...[...old.keys()].filter((key) => !now.has(key)), ...now.keys()];
  return keys.flatMap((key): SignatureChange[] => {
    const [lost, gained] = [missingFrom(now.get(key), old.get(key)), missingFrom(old.get(key), now.get(key))];
    const isReshaped = lost.length > 0 && gained.length > 0;
    const signature = [...gained, ...lost].find(({ isInherited }) => isReshaped || !isInherited);
    if (!signature || (isReshaped && isOnlyAnnotated(lost, gained))) return [];
    const verb = !now.has(key) ? 'removes' : old.has(key) ? 'changes' : 'adds';
    return [
      { verb, signature, isOverlooked: [...gained, ...lost].every(({ overlooked }) => overlooked?.includes(verb)) },
    ];
  });
}

/** Writing out the type of a variable or attribute that had none says what it always was. */
function isOnlyAnnotated(lost: readonly Signature[], gained: readonly Signature[]): boolean {
  return lost.every(({ shape }) => shape === VALUE) && gained.every(({ shape }) => shape.startsWith(':'));
}

function missingFrom(others: Signature[] = [], signatures: Signature[] = []): Signature[] {
  const byShape = groupBy(others, ({ shape }) => shape);
  return signatures.filter((own) => (byShape.get(own.shape) ?? []).every((other) => movesParameter(own, other)));
}

/** Callers cannot see a new name, but a name at another position means that their arguments have changed places. */
function movesParameter({ parameters: first = [] }: Signature, { parameters: second = [] }: Signature): boolean {
  return first.some((name, position) => !/^_?$/.test(name) && second[position] !== name && second.includes(name));
}

/** Overloads and twins for other platforms share a key, and neither their order nor a repeat means anything. */
function byKey({ signatures }: Surface): Map<string, Signature[]> {
  return groupBy(
    signatures.toSorted((first, second) => first.shape.localeCompare(second.shape)),
    ({ key }) => key,
  );
}
