import { addMember, declare, type Scope } from '../graph/declaration.ts';
import { childOf, fieldOf, kindOf, partsOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';

export function isPackageIndex(path: string): boolean {
  return /(^|\/)__init__\.pyi?$/.test(path);
}

/** What an import passes on to the module's users, unless `__all__` says otherwise. */
interface PassedOn {
  names: string[];
  /** The module only has the name of a folder above: `typing` in `kit/typing/__init__.py` is not the package's own. */
  mustBeLocal?: boolean;
  /** The module of a star import. */
  star?: string;
}

/** Binds an import's names. Only `x as x`, and a package's import of its own parts, pass them on. */
export function readImport(statement: SyntaxNode, scope: Scope): PassedOn {
  const parts = partsOf(statement);
  const source = kindOf(statement) === 'import_from_statement' ? parts.shift()?.text().replace(/\s/g, '') : undefined;
  const isOwn = source !== undefined && isPackageIndex(scope.path) && isOwnModule(source, scope.path);
  if (source !== undefined && childOf(statement, 'wildcard_import')) {
    scope.locals.inherits.push({ scope, module: source, names: [] });
    // A module made of star imports exists to pass them on.
    return { names: [], star: isOwnModule(source, scope.path) ? source : undefined };
  }
  const names = parts.flatMap((part) => {
    const imported = (fieldOf(part, 'name') ?? part).text();
    const alias = fieldOf(part, 'alias')?.text();
    const local = alias ?? imported.split('.')[0] ?? '';
    const target =
      source === undefined ? { module: alias ? imported : local, names: [] } : { module: source, names: [imported] };
    addMember(scope.locals, local, declare(scope, { sameAs: [{ scope, ...target }] }));
    return isOwn || alias === imported ? local : [];
  });
  return { names, mustBeLocal: isOwn && !source?.startsWith('.') };
}

/** A package may keep its parts in a private twin, as `pytest` does in `_pytest`. */
function isOwnModule(module: string, importer: string): boolean {
  const [top = ''] = module.split('.');
  return top === '' || importer.split('/').includes(top.replace(/^_/, '')) || importer.split('/').includes(top);
}
