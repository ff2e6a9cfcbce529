// Preloaded into the CLI, it IMITATES another system on this one. ELSEWHERE says which.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { ELSEWHERE } = process.env;

if (ELSEWHERE === 'windows') Object.defineProperty(process, 'platform', { value: 'win32' });

for (const name of ['existsSync', 'readFileSync', 'readdirSync', 'readlinkSync']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => real(String(path).startsWith('/proc') ? '/no/proc' : path, ...rest);
}

// ps is setuid on macOS, so its sandbox refuses to start it.
if (ELSEWHERE === 'without ps') {
  const { spawnSync } = childProcess;
  childProcess.spawnSync = (file, ...rest) => spawnSync(file === '/bin/ps' ? '/no/ps' : file, ...rest);
}
syncBuiltinESMExports();
