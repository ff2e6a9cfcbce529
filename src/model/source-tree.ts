/** A read-only view of one version of a repository's regular files. */
export interface SourceTree {
  paths: ReadonlySet<string>;
  /** Paths that it does not hold are left out. Each call costs a subprocess, so ask for many at once. */
  read(paths: readonly string[]): Promise<Map<string, string>>;
}

/** The three versions that a fix is judged by. */
export interface FixVersions {
  /** Before the user's change. */
  base: SourceTree;
  /** The change, with the fixes that have landed. */
  before: SourceTree;
  /** With this fix too. */
  after: SourceTree;
  /** The paths that differ between `before` and `after`. A rename is its two paths. */
  paths: readonly string[];
}
