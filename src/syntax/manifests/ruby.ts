import { isSymbol, statementsOf, stringsOf, type Token, tokenize } from '../lexer.ts';
import { type Dependency, type Manifest, reference, steering } from './manifest.ts';

const DECLARATION = /^gem$|\.add_(runtime_|development_)?dependency$/;
const SOURCE = /^(source|git|github|path)$/;
const SOURCE_OPTION = /^(source|git|github|path|branch|tag|ref)$/;
const BLOCK_OPENER = /^(if|unless|case|begin|while|def)$/;

/** Reads a Gemfile or a gemspec. */
export function readGemfile(text: string): Manifest {
  const dependencies: Dependency[] = [];
  const variables = new Map<string, string>();
  // For each open block, whether it lies in a group that production leaves out.
  const blocks: boolean[] = [];
  for (const statement of statementsOf(tokenize(text, 'hash'))) {
    const head = statement[0]?.text ?? '';
    const words = statement.flatMap(({ kind, text }) => (kind === 'word' ? text : []));
    const isGrouped =
      words.some((word) => /^groups?$/.test(word)) &&
      !statement.some(({ text }) => /^(production|default)$/.test(text));
    const isDevelopment = isGrouped || blocks.at(-1) === true;
    const start = statement.findIndex(({ kind, text }) => kind === 'word' && DECLARATION.test(text));
    if (start >= 0) dependencies.push(...readGem(statement.slice(start), isDevelopment));
    else if (SOURCE.test(head)) dependencies.push(steering(`source ${stringsOf(statement).join(' ')}`));
    else if (head !== 'version' && isSymbol(statement[1], '=') && statement[2]?.kind === 'string')
      variables.set(head, stringsOf(statement).join(' '));
    if (head === 'end') blocks.pop();
    else if (words.at(-1) !== 'end' && (words.includes('do') || BLOCK_OPENER.test(head))) blocks.push(isDevelopment);
  }
  return { dependencies, variables };
}

function readGem([call, ...tokens]: Token[], isDevelopment: boolean): Dependency[] {
  const condition = tokens.findIndex(({ kind, text }) => kind === 'word' && /^(if|unless)$/.test(text));
  const values = condition < 0 ? tokens : tokens.slice(0, condition);
  const parts: string[] = [];
  let option = '';
  for (const [index, token] of values.entries()) {
    if (token.kind === 'symbol' || token.text === 'freeze') continue;
    const value = token.kind === 'string' ? token.text.replace(/\s/g, '') : reference(token.text);
    if (token.kind === 'word' && isSymbol(values[index + 1], ':=')) option = token.text;
    else if (!option) parts.push(value);
    else if (SOURCE_OPTION.test(option)) parts.push(`${option}=${value}`);
  }
  const [name, ...version] = parts;
  const reach = isDevelopment || call?.text.includes('development') ? 'development' : 'runtime';
  return name ? [{ name, version: version.sort().join(', '), section: reach, reach }] : [];
}
