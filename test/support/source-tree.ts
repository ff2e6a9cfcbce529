function sourceTree(files) {
  const texts = new Map(Object.entries(files).filter(([, text]) => text !== null));
  return {
    paths: new Set(texts.keys()),
    read: async (paths) => new Map(paths.filter((path) => texts.has(path)).map((path) => [path, texts.get(path)])),
  };
}

/** A project's files, the fix and the user's own change as the gate's rules get them. A null deletes a file. */
export function versionsOf(base, fix, change = {}) {
  return {
    base: sourceTree(base),
    before: sourceTree({ ...base, ...change }),
    after: sourceTree({ ...base, ...change, ...fix }),
    paths: Object.keys(fix),
  };
}
