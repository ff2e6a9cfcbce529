import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import { parseJson } from '../model/json.ts';
import { relativeInside } from '../model/paths.ts';
import { sha256 } from '../model/text.ts';
import { lstatIfPresent } from '../process/files.ts';
import { packageRoot, packageVersion } from '../process/package-root.ts';
import { type ProjectFile, readProjectFile, writeProjectFiles } from './project-file.ts';

/** Claude Code reads the first and Codex the second. OpenCode reads both, and lists a name once. */
const SKILL_FOLDERS = ['.claude/skills/lapping', '.agents/skills/lapping'];
/** What was installed, by which an older copy is told from an edited one. */
const STAMP = '.lapping-skill.json';

const stampSchema = z.object({
  formatVersion: z.literal(1),
  version: z.string(),
  files: z.record(z.string(), z.string()),
});

export interface SkillOutcome {
  path: string;
  status: 'created' | 'updated' | 'unchanged' | 'kept' | 'manual';
  /** Why it is `kept` as it was, or has to be copied by hand. */
  reason?: string;
}

type SkillPlan = SkillOutcome & { write?: () => void };

export function isSkillWanting(root: string): boolean {
  return SKILL_FOLDERS.some((folder) => planFolder(root, folder).write);
}

/** One folder after the other, since the second may be a link to the first. */
export function installSkill(root: string): SkillOutcome[] {
  return SKILL_FOLDERS.map((folder) => {
    const { write, ...outcome } = planFolder(root, folder);
    write?.();
    return outcome;
  });
}

function planFolder(root: string, path: string): SkillPlan {
  const source = join(packageRoot(), 'skills/lapping');
  const shipped = new Map(listFiles(source).map((name) => [name, readFileSync(join(source, name), 'utf8')]));
  try {
    return { path, ...compare(root, path, shipped) };
  } catch (error) {
    if (!(error instanceof LappingError)) throw error;
    return { path, status: 'manual', reason: `${error.message} Copy ${source} there yourself.` };
  }
}

function compare(root: string, folder: string, shipped: ReadonlyMap<string, string>): Omit<SkillPlan, 'path'> {
  const read = (name: string): ProjectFile => readProjectFile(root, `${folder}/${name}`);
  const stampFile = read(STAMP);
  const stamp = parseJson(stampFile.text, stampSchema);
  const wanted = Object.fromEntries([...shipped].map(([name, text]) => [name, hash(text)]));
  // A file that the user has added is no business of ours.
  const ours = listFiles(join(root, folder)).filter((name) => shipped.has(name) || stamp?.files[name]);
  const present = Object.fromEntries(ours.map((name) => [name, hash(read(name).text)]));

  if (isDeepStrictEqual(present, wanted)) return { status: 'unchanged' };
  const edited = ours.find((name) => present[name] !== stamp?.files[name] && present[name] !== wanted[name]);
  if (edited) {
    const reason = `${folder}/${edited} is not as lapping wrote it, and is left alone. For lapping's, delete the folder and run \`lapping init --skill\`.`;
    return { status: 'kept', reason };
  }
  if (stamp && ours.length > 0 && stamp.version.localeCompare(packageVersion(), 'en', { numeric: true }) > 0)
    return { status: 'kept', reason: `${folder} is from a newer lapping, ${stamp.version}, and is left alone.` };

  const newStamp = { formatVersion: 1, version: packageVersion(), files: wanted };
  const edits = [...shipped].map(([name, text]): [ProjectFile, string] => [read(name), text]);
  const write = (): void => {
    writeProjectFiles(root, [...edits, [stampFile, `${JSON.stringify(newStamp, null, 2)}\n`]]);
    for (const name of ours) if (!shipped.has(name)) rmSync(join(root, folder, name));
  };
  return { status: ours.length > 0 ? 'updated' : 'created', write };
}

/** A checkout may have changed the line ends, which is no edit. */
function hash(text: string): string {
  return sha256(text.replaceAll('\r\n', '\n'));
}

function listFiles(folder: string): string[] {
  if (!lstatIfPresent(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? [] : (relativeInside(folder, join(entry.parentPath, entry.name)) ?? [])))
    .sort();
}
