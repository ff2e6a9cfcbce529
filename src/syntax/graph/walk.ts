import { unique } from '../../model/text.ts';
import type { Signature } from '../surface.ts';
import { VALUE } from '../surface.ts';
import type { Declaration, Link } from './declaration.ts';
import type { Member, Resolver } from './resolver.ts';

/** A way in: a module that users can import. */
interface Root {
  key: string;
  name: string;
  declarations: Declaration[];
}

/** One way to reach some declarations. */
interface Route extends Root {
  parent?: Route;
  isEntry?: boolean;
  isUnnamed?: boolean;
}

// Namespaces that export each other have more routes than could be listed, and a few show every change.
const MOST_ROUTES = 64;
// A class is the same by every route, and listing its members for each would multiply into millions.
const MOST_ROUTES_TO_MEMBERS = 1;
// A type further than this from any public name is mostly the package's inner workings.
const MOST_HOPS = 4;

/** Lists what can be reached from the roots: first by name, then through the types that signatures mention. */
export function walkSurface(resolver: Resolver, roots: readonly Root[], realm: string): Signature[] {
  const signatures: Signature[] = [];
  const visits = new Map<Declaration, number>();
  let routes = roots.map(
    (root): Route => ({ ...root, declarations: resolver.resolve(root.declarations), isEntry: true }),
  );
  for (let hop = 0; hop <= MOST_HOPS && routes.length > 0; hop += 1) {
    const mentioned = new Set<Link>();
    for (const route of routes) {
      signatures.push(...signaturesAt(route));
      const holders = route.declarations.filter((declaration) => !isAbove(route, declaration));
      for (const declaration of holders) {
        visits.set(declaration, (visits.get(declaration) ?? 0) + 1);
        for (const link of declaration.uses) mentioned.add(link);
      }
      const fresh = holders.filter(
        (holder) => (visits.get(holder) ?? 0) <= (holder.kind === 'module' ? MOST_ROUTES : MOST_ROUTES_TO_MEMBERS),
      );
      for (const next of routesBelow(resolver, route, fresh)) routes.push(next);
    }
    if (hop === MOST_HOPS) break;
    routes = resolver.resolve([...mentioned]).flatMap((declaration): Route[] => {
      const { title } = declaration;
      if (!title || visits.has(declaration)) return [];
      return [{ key: `${realm}~${title}`, name: title, declarations: [declaration], isUnnamed: true }];
    });
  }
  return signatures;
}

function isAbove(route: Route, declaration: Declaration): boolean {
  for (let above = route.parent; above; above = above.parent) if (above.declarations.includes(declaration)) return true;
  return false;
}

function routesBelow(resolver: Resolver, parent: Route, holders: readonly Declaration[]): Route[] {
  const members = new Map<string, Member>();
  for (const [name, member] of holders.flatMap((holder) => [...resolver.membersOf(holder)])) {
    const declarations = [...(members.get(name)?.declarations ?? []), ...member.declarations];
    members.set(name, { ...member, declarations });
  }
  // Sorted, so that the order of the source cannot decide which routes are cut.
  return [...members]
    .sort(([first], [second]) => (first < second ? -1 : 1))
    .map(([member, { declarations: declared, origin }]): Route => {
      const declarations = resolver.resolve(declared);
      const own = (member === 'default' && parent.isEntry && titleOf(declarations)) || member.replace(/^#/, '');
      const holder = origin ?? (parent.isEntry ? titleOf(parent.declarations.filter(isCallable)) : parent.name);
      return { key: `${parent.key}.${member}`, name: holder ? `${holder}.${own}` : own, declarations, parent };
    });
}

function isCallable({ kind }: Declaration): boolean {
  return kind === 'callable';
}

function titleOf(declarations: readonly Declaration[]): string | undefined {
  return declarations.find(({ title }) => title)?.title;
}

function signaturesAt({ key, name, declarations, parent, isEntry, isUnnamed }: Route): Signature[] {
  const shaped = declarations.filter(({ shape }) => shape !== undefined);
  const telling = shaped.filter(({ shape }) => shape !== VALUE);
  if (isEntry && telling.length === 0) return [];
  if (shaped.length === 0 && declarations.some(({ kind }) => kind === 'module')) return [];
  if (declarations.some(({ mustBeLocal }) => mustBeLocal) && shaped.every(({ kind }) => kind === 'foreign')) return [];
  const shown = telling.length > 0 ? telling : shaped;
  const path = (shown[0] ?? declarations[0])?.path;
  if (path === undefined) return [];
  const overlooked = isUnnamed ? overlookedInUnnamed(shown) : declarations[0]?.overlooked;
  const common = { key, name: (isEntry && titleOf(telling)) || name, owner: parent?.key, overlooked };
  if (shown.length === 0) return [{ ...common, path, shape: 'unresolved' }];
  return unique(shown).map(({ path, shape = VALUE, parameters }) => ({ ...common, path, shape, parameters }));
}

/** A type without a public name comes and goes with what mentions it, and a computed one is a private helper. */
function overlookedInUnnamed(declarations: readonly Declaration[]): Signature['overlooked'] {
  return declarations.every(({ kind }) => kind === 'computed') ? ['adds', 'removes', 'changes'] : ['adds', 'removes'];
}
