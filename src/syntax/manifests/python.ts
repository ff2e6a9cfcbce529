import { parse } from 'smol-toml';
import { isSymbol, type Token, tokenize } from '../lexer.ts';
import { type Dependency, type Manifest, type Reach, steering, versionOf } from './manifest.ts';
import { normalizeName, readRequirement, withExtras } from './requirements.ts';
import { entriesAt, listAt, textAt, valueAt } from './tables.ts';

export function readPyproject(text: string): Manifest {
  const root = parse(text);
  const at = (place: string): unknown => valueAt(root, ...place.split('.'));
  const list = (place: string, reach: Reach): Dependency[] => readList(at(place), place, reach);
  const groups = (place: string, reach: Reach, ...keys: string[]): Dependency[] =>
    entriesAt(at(place)).flatMap(([name, group]) => readList(valueAt(group, ...keys), `${place}.${name}`, reach));
  const dependencies = [
    ...list('project.dependencies', 'runtime'),
    ...groups('project.optional-dependencies', 'optional'),
    ...groups('dependency-groups', 'development'),
    ...list('build-system.requires', 'development'),
    ...list('tool.uv.dev-dependencies', 'development'),
    ...list('tool.uv.constraint-dependencies', 'development'),
    ...list('tool.uv.override-dependencies', 'development'),
    ...groups('tool.pdm.dev-dependencies', 'development'),
    ...groups('tool.hatch.envs', 'development', 'dependencies'),
    ...groups('tool.hatch.envs', 'development', 'extra-dependencies'),
    ...readTable(at('tool.pdm.resolution.overrides'), 'overrides', 'development'),
    ...readTable(at('tool.poetry.dependencies'), 'poetry', 'runtime'),
    ...readTable(at('tool.poetry.dev-dependencies'), 'poetry.dev', 'development'),
    ...entriesAt(at('tool.poetry.group')).flatMap(([name, group]) =>
      readTable(valueAt(group, 'dependencies'), `poetry.${name}`, name === 'main' ? 'runtime' : 'development'),
    ),
    ...entriesAt(at('tool.uv.sources')).map(([name, entry]) =>
      steering(`source for ${normalizeName(name)}`, versionOf(entry)),
    ),
    ...['tool.uv.index', 'tool.poetry.source', 'tool.pdm.source'].flatMap((place) => readIndexes(at(place))),
  ];
  // A group may include another by naming the project itself, as in `all = ["project[cli]"]`.
  const ownName = normalizeName(textAt(root, 'project', 'name'));
  return { dependencies: dependencies.filter(({ name }) => name.split('[')[0] !== ownName) };
}

export function readPipfile(text: string): Manifest {
  const dependencies = Object.entries(parse(text)).flatMap(([section, table]) => {
    if (section === 'source') return readIndexes(table);
    if (['requires', 'scripts', 'pipenv'].includes(section)) return [];
    return readTable(table, section, section === 'packages' ? 'runtime' : 'development');
  });
  return { dependencies };
}

function readList(list: unknown, section: string, reach: Reach): Dependency[] {
  return listAt(list).flatMap((entry) => readRequirement(textAt(entry), section, reach));
}

function readTable(table: unknown, section: string, reach: Reach): Dependency[] {
  return entriesAt(table).flatMap(([name, entry]) => {
    if (name === 'python') return [];
    const isOptional = reach === 'runtime' && valueAt(entry, 'optional') === true;
    return withExtras(
      { name: normalizeName(name), version: versionOf(entry), section, reach: isOptional ? 'optional' : reach },
      listAt(entry, 'extras').map(String),
    );
  });
}

function readIndexes(indexes: unknown): Dependency[] {
  return listAt(indexes).map((index) => steering(`source ${textAt(index, 'url')}`));
}

const SETUP_KEYS = new Map<string, Reach>([
  ['install_requires', 'runtime'],
  ['extras_require', 'optional'],
  ['tests_require', 'development'],
  ['setup_requires', 'development'],
]);

export function readSetupCfg(text: string): Manifest {
  let [section, key] = ['', ''];
  const dependencies = text.split('\n').flatMap((written) => {
    let value = written.replace(/(^|\s)#.*/s, '');
    if (value.startsWith('[')) [section, key, value] = [value.trim(), '', ''];
    else if (/^\w/.test(value)) {
      const equals = value.indexOf('=');
      [key, value] = [value.slice(0, equals).trim(), value.slice(equals + 1)];
    }
    const reach = SETUP_KEYS.get(section === '[options.extras_require]' ? 'extras_require' : key);
    return reach && !value.trim().startsWith('file:') ? readRequirement(value, key, reach) : [];
  });
  return { dependencies };
}

/** Reads the literal lists that `setup()` is given, directly or through one variable. */
export function readSetupPy(text: string): Manifest {
  const tokens = tokenize(text, 'hash').filter(({ kind }) => kind !== 'newline');
  const keys = new Map(SETUP_KEYS);
  for (const [index, { text: key }] of tokens.entries()) {
    const [reach, value] = [SETUP_KEYS.get(key), tokens[index + 2]];
    if (reach && isSymbol(tokens[index + 1], '=') && value?.kind === 'word') keys.set(value.text, reach);
  }
  const dependencies: Dependency[] = [];
  let open: { key: string; reach: Reach } | undefined;
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const key = token.text.replace(/\.(append|extend)$/, '');
    const reach = keys.get(key);
    if (depth === 0 && reach) open = { key, reach };
    else if (open && isSymbol(token, '[({')) depth += 1;
    else if (depth > 0 && isSymbol(token, '])}')) depth -= 1;
    else if (open && depth > 0 && isListed(token, tokens[index + 1]))
      dependencies.push(...readRequirement(token.text, open.key, open.reach));
    if (depth === 0 && !reach && !isSymbol(token, '+=:')) open = undefined;
  }
  return { dependencies };
}

function isListed(token: Token, next: Token | undefined): boolean {
  return token.kind === 'string' && !isSymbol(next, ':');
}
