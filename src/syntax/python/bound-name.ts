interface Scope {
  indent: number;
  isClass: boolean;
  binds: boolean;
  parent?: Scope;
}

/** Statements with their offsets. One goes on while a bracket is open, but never into a definition. */
function* statementsOf(code: string): Generator<{ start: number; text: string }> {
  let [start, depth] = [0, 0];
  for (const { 0: mark, index } of code.matchAll(/[()[\]{}]|(?<!\\\r?)\n(?!~)/g)) {
    if (mark !== '\n') depth = Math.max(0, depth + ('([{'.includes(mark) ? 1 : -1));
    else if (depth === 0 || /^[ \t]*(?:def|class) /.test(code.slice(index + 1, index + 80))) {
      yield { start, text: code.slice(start, index) };
      [start, depth] = [index + 1, 0];
    }
  }
  yield { start, text: code.slice(start) };
}

/**
 * Whether the file gives a name its own meaning at a position. It goes by indentation, on code whose comments and
 * strings are blanked out, so the file need not parse.
 */
export function pythonScopesBinding(code: string, name: string): (offset: number) => boolean {
  const binding = new RegExp(
    `^(?:(?:async )?def|class) ${name}\\b|^(?:\\w+, ?){0,9}${name}(?:, ?\\w+){0,9} ?(?::[^=\\n]{1,80})?=(?!=)|\\b(?:as|for) ${name}\\b`,
  );
  const imported = new RegExp(`[\\s,(]${name}\\s{0,80}(?:[,)]|$)`);
  const parameter = new RegExp(`[(,*]\\s{0,80}${name}\\s{0,80}[,:=)]`);
  const lambda = new RegExp(`\\blambda (?:\\w{1,80}, ?){0,9}${name} ?[,:]`);
  let scope: Scope = { indent: -1, isClass: false, binds: false };
  const entries: { start: number; scope: Scope }[] = [];
  for (const { start, text } of statementsOf(code)) {
    const statement = text.trim();
    if (statement === '') continue;
    const indent = text.length - text.trimStart().length;
    while (scope.parent && indent <= scope.indent) scope = scope.parent;
    const isImport = /^(?:from (?!builtins )\S+ )?import\b/.test(statement);
    if (binding.test(statement) || (isImport && imported.test(statement))) scope.binds = true;
    const keyword = /^(?:async )?(def|class) /.exec(statement)?.[1];
    if (keyword) {
      const binds = keyword === 'def' && parameter.test(statement);
      scope = { indent, isClass: keyword === 'class', binds, parent: scope };
    }
    if (!statement.includes(name)) continue;
    entries.push({ start, scope: lambda.test(statement) ? { ...scope, binds: true } : scope });
  }

  let current = 0;
  // Offsets are asked for in source order.
  return (offset) => {
    while ((entries[current + 1]?.start ?? Number.POSITIVE_INFINITY) <= offset) current++;
    const own = entries[current]?.scope;
    // A method is not in scope within the other methods of its class.
    for (let each = own; each; each = each.parent) if (each.binds && (each === own || !each.isClass)) return true;
    return false;
  };
}
