const SIDE_FOLDER =
  /^(docs?(_src)?|website|examples?|samples?|demos?|playgrounds?|scripts?|tools|bin|bench(marks?)?|testing|ci|\.[^/]+)\//;

/** Whether a path, named from its project's folder, is in a folder that serves the project and is not shipped. */
export function isInSideFolder(path: string): boolean {
  return SIDE_FOLDER.test(path);
}
