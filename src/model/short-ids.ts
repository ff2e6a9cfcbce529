/** A commit's id for a command or a record, where it must stay unambiguous. */
export function abbreviate(commit: string): string {
  return commit.slice(0, 12);
}

/** A commit's id for a person to recognise. */
export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** The last part of a run's id, which every command takes for the whole. */
export function shortRun(run: string): string {
  return run.slice(-4);
}
