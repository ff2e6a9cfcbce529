const ENDINGS: readonly (readonly [RegExp, string])[] = [
  [/(?<=..)ie[sd]$/, 'y'],
  [/(?<=..[^su])s$/, ''],
  [/(?<=...)is(?=(?:e|ed|er|ing|ation)$)/, 'iz'],
  [/(?<=...)ization$/, 'ize'],
  [/(?<=....)(?<!p)ly$/, ''],
  [/(?<=[aeiouy].*)(?<=...)(?:ing|(?<!e)ed)$/, ''],
  [/(?<=...[st])ion$/, ''],
  [/(?<=....)(?:ment|ness)$/, ''],
  [/(?<=...)e$/, ''],
  [/(?<=..)([b-df-hj-np-rt])\1$/, '$1'],
];

/** Cuts English endings, so that "validates", "validated" and "validation" meet. The result need not be a word. */
export function stem(word: string): string {
  return ENDINGS.reduce((rest, [ending, replacement]) => rest.replace(ending, replacement), word);
}
