const DATA_FOLDER =
  /(^|\/)(_{0,2}(test[-_]?)?fixtures?_{0,2}|test[-_]?data|__snapshots__|src\/(test|it)\/resources)\//i;

/** Files that tests read. They may look like manifests or tests, but nothing installs or runs them. */
export function isTestDataPath(path: string): boolean {
  return DATA_FOLDER.test(path);
}
