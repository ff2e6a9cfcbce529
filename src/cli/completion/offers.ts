import type { Command, Option } from 'commander';

export interface Offer {
  word: string;
  description?: string;
}

/** What may stand for the last of `words`, which are all that follows the program's name up to the cursor. */
export async function findOffers(
  program: Command,
  words: readonly string[],
  listRefs: () => Promise<string[]>,
): Promise<Offer[]> {
  // bash makes three words of --name=value.
  const before = words.slice(0, -1).filter((word) => word !== '=');
  const isAtEquals = words.at(-1) === '=';
  const current = isAtEquals ? '' : (words.at(-1) ?? '');
  if (before.includes('--')) return [];

  const help = program.createHelp();
  const commands = help.visibleCommands(program);
  const optionsOf = (command: Command | undefined): Option[] => [
    ...(command ? help.visibleOptions(command) : []),
    ...program.options,
  ];
  const takingValue = (command: Command | undefined, word: string | undefined): Option | undefined =>
    optionsOf(command).find(({ required, long, short }) => required && word && [long, short].includes(word));

  const fallback = commands.find((command) => command.name() === 'finish');
  const name = before.find((word, index) => !word.startsWith('-') && !takingValue(fallback, before[index - 1]));
  const named = commands.find((command) => command.name() === name);
  const command = named ?? fallback;
  const matching = (offers: Offer[]): Offer[] => offers.filter(({ word }) => word.startsWith(current));

  const [, flag] = /^(--[\w-]+)=/.exec(current) ?? [];
  const option = takingValue(command, flag ?? before.at(-1));
  if (option) {
    const values = option.flags.endsWith('<ref>') ? await listRefs() : (option.argChoices ?? []);
    return matching(values.map((value) => ({ word: flag ? `${flag}=${value}` : value })));
  }
  if (current.startsWith('-'))
    return matching(
      optionsOf(command).map(({ long, short, description }) => ({ word: `${long ?? short}`, description })),
    );
  if (name === undefined || name === 'help')
    return matching(commands.map((each) => ({ word: each.name(), description: each.description() })));
  return matching((named?.registeredArguments[0]?.argChoices ?? []).map((word) => ({ word })));
}
