import { parse } from 'smol-toml';
import { isSymbol, statementsOf, stringsOf, type Token, tokenize } from '../lexer.ts';
import { type Dependency, type Manifest, reference, steering } from './manifest.ts';
import { entriesAt, textAt, valueAt } from './tables.ts';

const COORDINATES = /^([a-z$][\w.${}-]*:[a-z$][\w.${}-]*)(?::(\S*))?$/i;
const CONFIGURATION = /(implementation|api|compile|runtime|only|classpath|processor|kapt|ksp)$/i;
const DEVELOPMENT = /test|compileOnly|classpath|processor|kapt|ksp|debug/i;
const NO_DEPENDENCY = /^(exclude|because|if|else|for|def|val|var|println)$/;
const CATALOG_ENTRY = /^\w*(libs|libraries|deps|dependencies)\./i;
const VERSION_CALL = /^(strictly|require|prefer|useVersion)$/;
const LINE_END: Token = { kind: 'newline', text: '\n' };

/** Reads both the Groovy and the Kotlin DSL. */
export function readGradleScript(text: string): Manifest {
  const tokens = tokenize(text, 'slash');
  const dependencies: Dependency[] = [];
  const blocks: string[] = [];
  const split = tokens.flatMap((token) => (isSymbol(token, '{}') ? [token, LINE_END] : token));
  for (const statement of statementsOf(split)) {
    const head = statement[0]?.text ?? '';
    const owner = dependencies.at(-1);
    const found = readStatement(statement, blocks.at(-1) ?? '');
    if (owner && VERSION_CALL.test(head)) owner.version = `${owner.version} ${stringsOf(statement).join(' ')}`.trim();
    else for (const dependency of found) dependencies.push(dependency);
    if (isSymbol(statement.at(-1), '}')) blocks.pop();
    if (isSymbol(statement.at(-1), '{')) blocks.push(/^(if|else)$/.test(head) ? (blocks.at(-1) ?? '') : head);
  }
  return { dependencies, variables: readVariables(tokens) };
}

function readStatement(statement: Token[], block: string): Dependency[] {
  const [{ text: head } = LINE_END, ...rest] = statement;
  if (NO_DEPENDENCY.test(head) && !rest.some((token) => isSymbol(token, '='))) return [];
  if (block === 'plugins') return readPlugin(statement);
  const isDeclaration = /(^|\.)(dependencies|constraints)$/.test(block) || CONFIGURATION.test(head);
  const reach = isDeclaration && !DEVELOPMENT.test(head) ? 'runtime' : 'development';
  const entry = (name: string, version = ''): Dependency => ({ name, version, section: head, reach });

  const [group, name] = [argument(rest, 'group'), argument(rest, 'name')];
  if (isDeclaration && group && name) return [entry(`${group}:${name}`, argument(rest, 'version'))];
  const written = rest.flatMap((token, index) => {
    const [, module, version] = (token.kind === 'string' && COORDINATES.exec(token.text)) || [];
    // Elsewhere a string with colons is more likely a task path or a compiler flag.
    if (!module || !(isDeclaration || /^[\d$]/.test(version ?? ''))) return [];
    const appended = isSymbol(rest[index + 1], '+') ? readValue(rest, index + 2) : '';
    return entry(module, withReferences(version ?? '') + appended);
  });
  if (written.length > 0 || !isDeclaration || rest.some((token) => isSymbol(token, '='))) return written;

  const words = rest.filter(({ kind }) => kind !== 'symbol').map(({ text }) => text);
  const isReference = CONFIGURATION.test(head) || words.some((word) => CATALOG_ENTRY.test(word));
  return isReference && words.length > 0 && !words[0]?.startsWith('sourceSets') ? [entry(words.join(' '))] : [];
}

function readPlugin(statement: Token[]): Dependency[] {
  const [id] = stringsOf(statement);
  const alias = statement.find(({ text }) => text.includes('.plugins.'))?.text;
  const name = statement[0]?.text === 'kotlin' ? `org.jetbrains.kotlin.${id}` : (id ?? alias);
  const version = argument(statement, 'version');
  // A plugin that needs no version is Gradle's, the project's own, or already on the class path.
  return name && (version || !id) ? [steering(`${name} (plugin)`, version)] : [];
}

function argument(tokens: readonly Token[], key: string): string {
  const index = tokens.findIndex(({ kind, text }) => kind === 'word' && text === key);
  return index < 0 ? '' : readValue(tokens, index + (isSymbol(tokens[index + 1], ':=(') ? 2 : 1));
}

function readValue(tokens: readonly Token[], index: number): string {
  const token = tokens[index];
  if (token?.kind === 'string') return withReferences(token.text);
  return token?.kind === 'word' ? referenceTo(token.text) : '';
}

function withReferences(text: string): string {
  return text.replace(/\$(?:\{([^${}]*)\}|([\w.]+))/g, (_, braced?: string, bare?: string) =>
    referenceTo(braced ?? bare ?? ''),
  );
}

/** `versions.guava`, `rootProject.ext.guava` and `property("guava")` all come down to their last name. */
function referenceTo(expression: string): string {
  return reference(expression.match(/\w+/g)?.findLast((word) => word !== 'get') ?? '');
}

function readVariables(tokens: readonly Token[]): Map<string, string> {
  const variables = new Map<string, string>();
  for (const [index, token] of tokens.entries()) {
    if (token.kind !== 'string') continue;
    const lead = tokens.slice(Math.max(0, index - 4), index);
    const shape = lead.map(({ kind, text }) => (kind === 'string' ? `"${text.slice(0, 100)}"` : text.slice(-100)));
    const name = /(?:^| |\.|")(\w+)"? (?:\] =|[=:]|by extra \()$|set \( "(\w+)" ,$/.exec(shape.join(' '));
    define(variables, name?.[1] ?? name?.[2], withReferences(token.text));
  }
  return variables;
}

function define(variables: Map<string, string>, name: string | undefined, value: string): void {
  // `version` is the project's own.
  if (name && name !== 'version') variables.set(name, [variables.get(name), value].filter(Boolean).join(' or '));
}

export function readGradleProperties(text: string): Manifest {
  const variables = new Map<string, string>();
  for (const line of text.split('\n')) {
    const [, name, value = ''] = /^([\w.-]+)\s*[=:](.*)/s.exec(line.trim()) ?? [];
    define(variables, name?.split(/[.-]/).at(-1), value.trim());
  }
  return { dependencies: [], variables };
}

export function readVersionCatalog(text: string): Manifest {
  const root = parse(text);
  const richVersion = (version: unknown): string =>
    textAt(version) ||
    entriesAt(version)
      .map(([key, value]) => `${key} ${String(value)}`)
      .sort()
      .join(' ');
  const dependencies = [...entriesAt(root, 'libraries'), ...entriesAt(root, 'plugins')].map(([, entry]) => {
    const parts = textAt(entry).split(':');
    if (parts.length > 1) {
      const version = parts.length > 2 || /^\d/.test(parts[1] ?? '') ? parts.pop() : '';
      return steering(parts.join(':'), version);
    }
    const name = textAt(entry, 'module') || textAt(entry, 'id') || `${textAt(entry, 'group')}:${textAt(entry, 'name')}`;
    const alias = textAt(entry, 'version', 'ref');
    return steering(name, richVersion(alias ? valueAt(root, 'versions', alias) : valueAt(entry, 'version')));
  });
  const versions = entriesAt(root, 'versions').map(([name, version]) => [name, richVersion(version)] as const);
  return { dependencies, variables: new Map(versions) };
}
