/**
 * What to read in place of files that the reviewed commits put in the working tree. Paths are absolute.
 * Each lookup gives undefined for a file that is the user's own, else a path where there may be no file.
 */
export interface StandIns {
  baseName: string;
  forText(file: string): Promise<string | undefined>;
  forScript(file: string): Promise<string | undefined>;
  /** The reviewed commits change it, whether or not they are checked out. */
  isTouched(file: string): Promise<boolean>;
  /** What the reviewed commits wrote to it, and the file that holds those writes with any made since. */
  versionsOf(file: string): Promise<{ checkedOut?: string; contents: Buffer[] }>;
}
