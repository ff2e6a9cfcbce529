import { declare, type Module, openScope } from '../graph/declaration.ts';
import { errorsIn, kindOf } from '../nodes.ts';
import { grammarOf, parseSource, type SyntaxNode } from '../parse.ts';
import { VALUE } from '../surface.ts';
import { isDeclarationFile } from './files.ts';
import { respell } from './respell.ts';
import { readStatements } from './statements.ts';

export async function readModule(path: string, text: string): Promise<Module> {
  const root = await parse(path, text);
  const face = declare({ path }, { kind: 'module', shape: VALUE });
  readStatements(root, { scope: openScope(path), face, isAmbient: isDeclarationFile(path), depth: 0 });
  return { face, importable: face, isBroken: hidesDeclarations(root) };
}

async function parse(path: string, text: string): Promise<SyntaxNode> {
  // Flow's annotations are near enough to TypeScript's.
  const grammar = /^\W*@flow\b/m.test(text.slice(0, 2000)) ? 'Tsx' : (grammarOf(path) ?? 'JavaScript');
  const root = await parseSource(grammar, text);
  if (grammar === 'JavaScript' || errorsIn(root).length === 0) return root;
  const respelled = await parseSource(grammar, respell(text));
  return errorSize(respelled) <= errorSize(root) ? respelled : root;
}

function errorSize(root: SyntaxNode): number {
  return errorsIn(root).reduce((size, error) => size + error.text().length, 0);
}

function hidesDeclarations(root: SyntaxNode): boolean {
  const hides = (error: SyntaxNode): boolean =>
    /^(export|module\.exports|exports\.)/m.test(error.text()) ||
    (kindOf(error.parent()) === 'program' && /\b(function|class|interface|const|exports?)\b|[{(]/.test(error.text()));
  return kindOf(root) === 'ERROR' || endsUnclosed(root) || errorsIn(root).some(hides);
}

/** The parser supplies a forgotten brace at the end of the file, so all that follows the mistake lands in a body. */
function endsUnclosed(root: SyntaxNode): boolean {
  let last = root;
  for (
    let child = root.children().at(-1);
    child;
    child = child.children().findLast((node) => kindOf(node) !== 'comment')
  ) {
    last = child;
  }
  return kindOf(last) === '}' && last.text() === '';
}
