export interface LintedSecret {
  first: number;
  last: number;
  kind: string;
}

/** Runs secretlint's recommended preset, which is loaded on first use. */
export async function lintForSecrets(path: string, content: string): Promise<LintedSecret[]> {
  const [{ lintSource }, { creator }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ]);
  // Its profiler is always on: quadratic in the number of files, and it crashes on a name with a newline.
  secretLintProfiler.mark = (): void => {};
  // Given any other extension, one rule would read the path from disk.
  const ext = path.endsWith('.json') ? '.json' : '';
  const { messages } = await lintSource({
    source: { filePath: path, ext, content, contentType: 'text' },
    options: {
      maskSecrets: true,
      noPhysicFilePath: true,
      config: { rules: [{ id: '@secretlint/secretlint-rule-preset-recommend', rule: creator }] },
    },
  });
  return messages.map(({ loc, ruleId }) => ({
    first: loc.start.line,
    last: loc.end.line,
    kind: `a credential (secretlint: ${ruleId.replace('@secretlint/secretlint-rule-', '')})`,
  }));
}
