const SHORTEST_SECRET = 8;

const MENTIONS_SECRET = /KEY|TOKEN|SECRET|PASSW(OR)?D/i;
const NAMES_SECRET = /(TOKEN|SECRET|PASSW(OR)?D|(API|SECRET|ACCESS|PRIVATE)_?KEY)(_\d+)?$/i;
const WORD = /^([A-Z]?[a-z]{0,14}|[A-Z]{1,14})\d*$/;

// For the whole process, so that no text is shown by a caller that was never told of a value.
const known = new Set<string>();

export function mentionsSecret(variable: string): boolean {
  return MENTIONS_SECRET.test(variable);
}

/** Replacing `postgres`, `password` or a few letters wherever they occur would garble code and prose. */
export function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST_SECRET && !/^([A-Z]?[a-z]{0,12}|[A-Z]{1,12})$/.test(value);
}

/** Variables such as `SSH_KEY_PATH` and `PROJECT_KEY` mention a secret, and hold a path or a name. */
export function secretsAmong(variables: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    const isPathOrName = /^[~.]{0,2}\//.test(value) || value.split(/[\s._/:-]/).every((part) => WORD.test(part));
    return NAMES_SECRET.test(name) || (mentionsSecret(name) && !isPathOrName) ? value.trim() : [];
  });
}

/** From now on these are masked wherever they turn up, whatever they look like. */
export function addKnownSecrets(values: Iterable<string>): void {
  for (const value of values) known.add(value);
}

export function knownSecrets(): string[] {
  return [...known, ...secretsAmong(process.env)];
}
