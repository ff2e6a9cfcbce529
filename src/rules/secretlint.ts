import type { lintSource } from '@secretlint/core';

// Its time grows with the square of the number of secrets in one call.
const CHUNK_CHARACTERS = 32 * 1024;

// These mark a whole address or block, of which only a part is secret.
const MARKS_TOO_MUCH = /-(basicauth|database-connection-string|privatekey)$/;
const MARKS_ADDRESS = /-(basicauth|database-connection-string)$/;

type Message = Awaited<ReturnType<typeof lintSource>>['messages'][number];

export interface LintedSecret {
  first: number;
  last: number;
  kind: string;
  /** It is the password within an address. */
  isAddress: boolean;
}

/** Runs secretlint's recommended preset, which is loaded on first use. */
async function lint(path: string, content: string): Promise<Message[]> {
  const [core, { creator }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // Its profiler is always on: quadratic in the number of files, and it crashes on a name with a newline.
  secretLintProfiler.mark = (): void => {};
  // Given any other extension, one rule would read the path from disk.
  const ext = path.endsWith('.json') ? '.json' : '';
  const { messages } = await core.lintSource({
    source: { filePath: path, ext, content, contentType: 'text' },
    options: {
      noPhysicFilePath: true,
      config: { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] },
    },
  });
  return messages;
}

export async function lintForSecrets(path: string, content: string): Promise<LintedSecret[]> {
  return (await lint(path, content)).map(({ loc, ruleId }) => ({
    first: loc.start.line,
    last: loc.end.line,
    isAddress: MARKS_ADDRESS.test(ruleId),
    kind: `a credential (secretlint: ${ruleId.replace('@secretlint/secretlint-rule-', '')})`,
  }));
}

/** Where each token lies in a text of any length. */
export async function locateWithSecretlint(text: string): Promise<{ start: number; end: number }[]> {
  const spans = [];
  for (let offset = 0; offset < text.length; ) {
    const chunk = text.slice(offset, text.indexOf('\n', offset + CHUNK_CHARACTERS) + 1 || undefined);
    for (const { ruleId, range, data = {} } of await lint('output.log', chunk)) {
      if (MARKS_TOO_MUCH.test(ruleId)) continue;
      // The range of an AWS secret starts at its name, and so ends before the secret does.
      const key = 'KEY' in data && typeof data.KEY === 'string' ? data.KEY : chunk.slice(...range);
      const start = offset + Math.max(range[0], chunk.indexOf(key, range[0]));
      spans.push({ start, end: start + key.length });
    }
    offset += chunk.length;
  }
  return spans;
}
