// SIMULATES a full disk where no tmpfs can be mounted. Preloaded with `node --import`, so git's own writes still succeed.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

// Stands in for the rounding to blocks, and for what git writes meanwhile.
const OVERHEAD_BYTES = 8192;

const { FULL_FOLDER: folder, FULL_ROOM_KB: kilobytes } = process.env;
let room = kilobytes * 1024;

for (const name of ['writeFileSync', 'appendFileSync']) {
  const write = fs[name];
  fs[name] = (file, content, options) => {
    if (folder && String(file).startsWith(folder)) room -= content.length + OVERHEAD_BYTES;
    else return write(file, content, options);
    if (room >= 0) return write(file, content, options);
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  };
}
syncBuiltinESMExports();
