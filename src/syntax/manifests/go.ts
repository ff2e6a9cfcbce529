import { type Dependency, type Manifest, steering, unquote } from './manifest.ts';

export function readGoMod(text: string): Manifest {
  let block = '';
  const dependencies = text.split('\n').flatMap((line): Dependency | Dependency[] => {
    const code = line.split('//')[0] ?? '';
    const words = code.replace(/[()]/g, ' ').split(/\s+/).filter(Boolean).map(unquote);
    const [directive = '', name = '', ...rest] = block ? [block, ...words] : words;
    if (code.includes('(')) block = directive;
    if (code.includes(')')) block = '';
    if (!name) return [];
    if (directive === 'require') return { name, version: rest.join(' '), section: directive, reach: 'runtime' };
    if (directive === 'replace') return steering(`${name} (replacement)`, rest.slice(rest.indexOf('=>') + 1).join(' '));
    return directive === 'tool' ? steering(`${name} (tool)`) : [];
  });
  return { dependencies };
}
