import type { ChildProcess } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../model/error.ts';

const GOODBYE_MS = 500;

export interface Channel {
  send(line: string): void;
  /** The next line that the program prints. Undefined once it has ended, or has been ended. */
  next(): Promise<string | undefined>;
}

/** For a program that wants its input a line at a time. When this settles, the program is ended. */
export type Dialogue = (channel: Channel) => Promise<void>;

/** Holds a dialogue over a child's pipes. All that the child prints also goes to the file `log`. */
export async function holdDialogue(child: ChildProcess, dialogue: Dialogue, log: number): Promise<void> {
  const { stdin, stdout } = child;
  if (!stdin || !stdout) throw new Error('A dialogue needs pipes.');
  stdin.on('error', () => {});
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const goodbye = (): Promise<void> => sleep(GOODBYE_MS, undefined, { ref: false });
  // A child of its own may hold the pipe open.
  void exited.then(goodbye).then(() => stdout.destroy());
  const lines = linesOf(stdout, log);
  await dialogue({ send: (line) => stdin.write(`${line}\n`), next: async () => (await lines.next()).value });
  stdin.end();
  // It may have files of its own to close.
  await Promise.race([exited, goodbye()]);
}

/** Not readline, which also ends a line at characters that JSON may hold unescaped. */
async function* linesOf(stream: Readable, log: number): AsyncGenerator<string, undefined> {
  let rest = '';
  try {
    for await (const chunk of stream.setEncoding('utf8')) {
      writeFileSync(log, chunk);
      const [end = '', ...following] = String(chunk).split('\n');
      const lines = [`${rest}${end}`, ...following];
      rest = lines.pop() ?? '';
      yield* lines;
    }
  } catch (error) {
    if (errorCode(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
  if (rest) yield rest;
  return undefined;
}
