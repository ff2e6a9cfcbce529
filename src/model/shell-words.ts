/** One word for a POSIX shell, whatever the text holds. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** For a command that is printed to be pasted: neither a shell nor an option parser would act on this. */
export function isPlainWord(text: string): boolean {
  return /^\w[\w./-]*$/.test(text);
}
