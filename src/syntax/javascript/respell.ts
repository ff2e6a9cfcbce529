const GENERIC_SIGNATURE = /^\s+<($|.*>\(|[A-Z]\w* (extends|=) )/;
const END_OF_TYPE = /[\w>\])}'"]$/;

/** Rewrites valid TypeScript that the grammar trips over into a form that declares the same. */
export function respell(text: string): string {
  let lastCode = '';
  const lines = text.split('\n').map((line) => {
    // Without semicolons, a generic call signature is taken for type arguments of the line before.
    const needsSemicolon = GENERIC_SIGNATURE.test(line) && END_OF_TYPE.test(lastCode);
    if (!/^\s*(\/[/*]|\*|$)/.test(line)) lastCode = line.split(' //')[0]?.trimEnd() ?? '';
    return needsSemicolon ? `;${line}` : line.replace(/^export type \*/, 'export *');
  });
  return lines.join('\n');
}
