import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { findProgram } from '../../../src/process/environment.ts';
import { BIN } from '../../support/sandbox.ts';

const CAN_MOUNT =
  !process.env.SIMULATE_FULL_DISK &&
  findProgram('nsenter') !== undefined &&
  spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]).status === 0;

export const DISK_KIND = CAN_MOUNT ? 'a real tmpfs' : 'a SIMULATED disk, since `unshare -rm` cannot mount a tmpfs here';

/**
 * Puts a folder of the sandbox, with what it holds, on a small disk of its own. From then on `box.git` and
 * `box.lapping` see that disk. Returns a function that leaves so many KB free, or all of them.
 */
export async function putOnSmallDisk(box, folder) {
  if (!CAN_MOUNT) return simulate(box, folder);
  const mount = 'cd "$0" && mount -t tmpfs -o size=8m tmpfs "$0" && cp -a ./. "$0" && echo && exec cat';
  const holder = spawn('unshare', ['-rm', 'sh', '-c', mount, folder], { stdio: ['pipe', 'pipe', 'inherit'] });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, 'data');

  const nsenter = findProgram('nsenter');
  const enter = ['--target', String(holder.pid), '--user', '--mount', '--preserve-credentials', 'env', '-C', box.root];
  box.git = (...args) =>
    execFileSync(nsenter, [...enter, 'git', ...args], { env: box.env, encoding: 'utf8' }).trimEnd();
  box.spawn = (args) =>
    execa(nsenter, [...enter, 'node', BIN, ...args], {
      env: box.env,
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    });

  const disk = `/proc/${holder.pid}/root${folder}`;
  return (kilobytes?) => {
    rmSync(join(disk, 'filler'), { force: true });
    const { bavail, bsize } = statfsSync(disk);
    if (kilobytes !== undefined) writeFileSync(join(disk, 'filler'), Buffer.alloc(bavail * bsize - kilobytes * 1024));
  };
}

function simulate(box, folder) {
  box.env.NODE_OPTIONS = `--import=${new URL('simulated-full-disk.mjs', import.meta.url)}`;
  return (kilobytes?) =>
    Object.assign(box.env, { FULL_FOLDER: kilobytes === undefined ? '' : folder, FULL_ROOM_KB: String(kilobytes) });
}
