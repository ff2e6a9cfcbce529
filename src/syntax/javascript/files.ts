const EXTENSION = /(\.d)?\.([cm]?[jt]s|[jt]sx)$/;
const CODE = ['.ts', '.tsx', '.js', '.jsx', '.mts', '.mjs', '.cts', '.cjs'];
const DECLARATIONS = ['.d.ts', '.d.mts', '.d.cts'];

export function isScript(path: string): boolean {
  return EXTENSION.test(path);
}

export function isDeclarationFile(path: string): boolean {
  return /\.d\.[cm]?ts$/.test(path);
}

export function stemOf(path: string): string {
  return path.replace(EXTENSION, '');
}

/** The file that an import of `path` loads, then its declaration file. `x.js` can mean `x.ts`, and `x` its index. */
export function filesFor(path: string, paths: ReadonlySet<string>): string[] {
  const stem = stemOf(path).replace(/\/$/, '');
  // `x.mjs` means `x.mts` sooner than `x.ts`.
  const flavour = /\.([cm]?)[jt]s$/.exec(path)?.[1] ?? '';
  const exact = isScript(path) && !isDeclarationFile(path) ? [path] : [];
  for (const base of [stem, stem === '.' ? 'index' : `${stem}/index`]) {
    const find = (first: string[], extensions: string[]): string[] =>
      [...first, ...extensions.map((extension) => base + extension)].filter((file) => paths.has(file)).slice(0, 1);
    const found = [...find(exact, [`.${flavour}ts`, ...CODE]), ...find([], [`.d.${flavour}ts`, ...DECLARATIONS])];
    if (found.length > 0) return found;
  }
  return [];
}

/** What the `*` of a pattern stands for in `text`. A pattern without one matches only itself. */
export function matchStar(pattern: string, text: string): string | undefined {
  const [head = '', tail] = pattern.split('*');
  if (tail === undefined) return pattern === text ? '' : undefined;
  const fits = text.length > head.length + tail.length && text.startsWith(head) && text.endsWith(tail);
  return fits ? text.slice(head.length, text.length - tail.length) : undefined;
}
