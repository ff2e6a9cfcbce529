import { LappingError } from '../model/error.ts';
import { groupBy } from '../model/group-by.ts';
import { NOTES_REF } from '../model/receipt.ts';
import { readBlobs } from './blobs.ts';
import { isObjectId } from './object-id.ts';
import type { Git } from './run-git.ts';

/** Another worktree may write at the same moment. */
const TRIES = 5;
/** More commits than this by one writer stay in the history of the notes when it takes them back. */
const MAX_REWOUND = 200;

interface NoteFile {
  object: string;
  path: string;
  blob: string;
}

export function notesTip(git: Git): Promise<string | null> {
  return git.resolve(NOTES_REF);
}

/** Git spreads notes over folders as they grow in number, and reads any mix of depths. */
export async function listNotes(git: Git, tip: string | null): Promise<NoteFile[]> {
  const rows = tip === null ? [] : await git.fields(['ls-tree', '-r', '-z', '--full-tree', tip]);
  return rows.flatMap((row) => {
    const [, blob, path = ''] = /^\d+ blob (\w+)\t(.*)$/.exec(row) ?? [];
    const object = path.replaceAll('/', '');
    return blob && isObjectId(object) ? { object, path, blob } : [];
  });
}

/** The text of each note, by the object that it is on. */
export async function readNotes(git: Git, files: readonly NoteFile[], keep?: number): Promise<Map<string, string>> {
  const notes = new Map<string, string>();
  const blobs = files.map(({ blob }) => blob);
  let index = 0;
  for await (const { content } of readBlobs(git, blobs, keep)) {
    const { object = '' } = files[index++] ?? {};
    notes.set(object, `${notes.has(object) ? `${notes.get(object)}\n` : ''}${content.toString('utf8')}`);
  }
  return notes;
}

export interface NotesEdit {
  objects: readonly string[];
  /** The new text of a note; empty for none. */
  rewrite(object: string, note: string): string;
  /** Of the commit of the notes. With the same time and identity, the same edit makes the same commit. */
  subject: string;
  time: Date;
  /** Commits with this subject are dropped, as long as no other has been made on top of them. */
  rewinds?: string;
}

/** All of the edit or none of it, in one move of the ref, with as many git processes for a thousand notes as for one. */
export async function editNotes(git: Git, edit: NotesEdit): Promise<void> {
  for (let tries = 1; ; tries++) {
    const tip = await notesTip(git);
    const parent = tip && edit.rewinds !== undefined ? await rewind(git, tip, edit.rewinds) : tip;
    const changes = await planChanges(git, parent, edit);
    const next = changes.length > 0 ? await commitChanges(git, parent, changes, edit) : parent;
    if (next === tip) return;
    try {
      const move = next === null ? ['-d', NOTES_REF] : [NOTES_REF, next];
      await git.bytes(['update-ref', '-m', `lapping: ${edit.subject}`, ...move, tip ?? '']);
      return;
    } catch (error) {
      if (tries === TRIES || (await notesTip(git)) === tip) throw error;
    }
  }
}

async function rewind(git: Git, tip: string, subject: string): Promise<string | null> {
  const format = ['--no-commit-header', '--format=%H %s', `--max-count=${MAX_REWOUND}`];
  const rows = (await git.line(['rev-list', '--first-parent', ...format, tip, '--'])).split('\n');
  const kept = rows.find((row, index) => row.slice(tip.length + 1) !== subject || index === MAX_REWOUND - 1);
  return kept?.slice(0, tip.length) ?? null;
}

/** As commands for `git fast-import`. */
async function planChanges(git: Git, parent: string | null, { objects, rewrite }: NotesEdit): Promise<string[]> {
  const wanted = new Set(objects);
  const files = (await listNotes(git, parent)).filter(({ object }) => wanted.has(object));
  const filesOf = groupBy(files, ({ object }) => object);
  const notes = await readNotes(git, files);
  return [...wanted].flatMap((object) => {
    const before = notes.get(object) ?? '';
    const after = rewrite(object, before);
    if (after === before) return [];
    const removals = (filesOf.get(object) ?? []).map(({ path }) => `D ${path}\n`);
    const path = `${object.slice(0, 2)}/${object.slice(2)}`;
    return after === '' ? removals : [...removals, `M 100644 inline ${path}\n${data(after)}`];
  });
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}\n`;
}

async function commitChanges(
  git: Git,
  parent: string | null,
  changes: readonly string[],
  { subject, time }: NotesEdit,
): Promise<string> {
  const input = [
    `commit ${NOTES_REF}\nmark :1\n`,
    `committer ${await committer(git)} ${Math.floor(time.getTime() / 1000)} +0000\n`,
    data(`${subject}\n`),
    parent === null ? '' : `from ${parent}\n`,
    ...changes,
    // The reset leaves the ref alone, for `update-ref` to move only from where it was read.
    `\nget-mark :1\nreset ${NOTES_REF}\n\ndone\n`,
  ];
  return git.line(['fast-import', '--quiet', '--done'], { input: input.join('') });
}

async function committer(git: Git): Promise<string> {
  const { exitCode, stdout } = await git.attempt(['var', 'GIT_COMMITTER_IDENT']);
  if (exitCode === 0) return stdout.toString('utf8').replace(/ \d+ [+-]\d+\n$/, '');
  throw new LappingError('git does not know who you are.', 'Set `user.name` and `user.email` with `git config`.');
}
