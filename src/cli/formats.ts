/** Every command takes these. */
const PLAIN_FORMATS = ['text', 'json', 'markdown'] as const;
export const FORMATS = [...PLAIN_FORMATS, 'sarif', 'rdjson', 'github', 'html'] as const;
export type Format = (typeof FORMATS)[number];

/** The commands that print a run's report, and so take every format. */
export const REPORTING_COMMANDS = ['review', 'finish', 'build', 'resume', 'show'];

export function isPlain(format: Format): boolean {
  return PLAIN_FORMATS.some((plain) => plain === format);
}

/** For an error. The arguments may be what is wrong, so the format is read from them as they stand. */
export function formatAskedFor(args: readonly string[]): Format {
  const options = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const asked = options.flatMap((arg, index) =>
    FORMATS.filter((format) => arg === `--format=${format}` || (arg === '--format' && options[index + 1] === format)),
  );
  return asked.at(-1) ?? 'text';
}
