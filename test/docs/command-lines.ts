import { createProgram } from '../../src/cli/program.ts';

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const ENDS_COMMAND = /^(#|\|\|?|&&|;|\d?>|<$)/;
/** As in REF, <run>, [run], a|b, "$BASE" or an ellipsis. */
const PLACEHOLDER = /^[A-Z][A-Z_=.:]*$|^<.*>$|^\[|[|$…]|\.\.\.$/;

/** The arguments of each call of lapping in some shell text. */
export function callsIn(text) {
  const starts = text
    .replace(/\\\n/g, ' ')
    .matchAll(/(?:^|[|&;(]|\b(?:npx|exec|if|then|run:|entry:)|^\s*[-$!])\s*lapping(?= |$)(.*)/gm);
  return [...starts].map(([, rest]) => {
    const words = rest.replace(/\)"?(\s.*)?$/, (end) => (rest.includes('(') ? end : '')).match(WORD) ?? [];
    const end = words.findIndex((word) => ENDS_COMMAND.test(word));
    return words
      .slice(0, end < 0 ? undefined : end)
      .map((word) => word.replace(/;$/, '').replace(/^(["'])(.*)\1$/, '$2'));
  });
}

/** What the real parser has against these arguments. A flag may stand without its value, as it does in prose. */
export function problemWith(args) {
  const program = createProgram(args);
  const words = args.flatMap((word) =>
    /^--[\w-]+=/.test(word) ? word.split(/=(.*)/, 2) : word.replace(/^\[(-.*?)\]?$/, '$1'),
  );
  const optionsOf = (command) => [...command.options, ...program.options];
  const first = words.find((word, index) => !word.startsWith('-') && !words[index - 1]?.startsWith('-'));
  const named = program.commands.find((command) => command.name() === first);
  if (first && !named && first !== 'help' && !PLACEHOLDER.test(first) && !words.includes('--'))
    return `${first} is no command`;
  const command = named ?? program.commands.find((each) => each.name() === 'finish');
  const used = [];
  for (const [index, word] of words.entries()) {
    if (word === '--') break;
    if (!/^--?[a-zA-Z]/.test(word) || word === '--help') continue;
    const option = optionsOf(command).find(({ long, short }) => word === long || word === short);
    if (!option) return `${word} is no option of ${command.name()}`;
    used.push(option);
    const value = words[index + 1];
    if (!option.required || value === undefined || PLACEHOLDER.test(value)) continue;
    try {
      option.parseArg?.(value, undefined);
    } catch (error) {
      return `${word} ${value}: ${error.message}`;
    }
  }
  const clash = used.find(({ conflictsWith }) => used.some((other) => conflictsWith.includes(other.attributeName())));
  return clash && `${clash.long} does not go with the rest`;
}
