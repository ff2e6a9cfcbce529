const WIDTH = 80;

/** The end of a command's help. Where a command and its purpose do not fit one line, each gets its own. */
export function examples(purposes: Record<string, string>, remark?: string): string {
  const entries = Object.entries(purposes);
  const column = Math.max(...entries.map(([command]) => command.length)) + 3;
  const beside = entries.map(([command, purpose]) => `  ${command.padEnd(column)}${purpose}`);
  const lines = beside.every((line) => line.length <= WIDTH)
    ? beside
    : entries.flatMap(([command, purpose]) => [`  ${command}`, `      ${purpose}`]);
  return ['', 'Examples:', ...lines, ...(remark ? ['', remark] : [])].join('\n');
}
