// Loaded into the built CLI with `node --import`. It plays an editor that saves a file at the worst moment: just before
// the nth call that renames or links anything in the working tree. SAVE holds { nth, path, text, isAtomic }.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { nth, path, text, isAtomic } = JSON.parse(process.env.SAVE);
const real = { ...fs };
let calls = 0;

for (const method of ['renameSync', 'linkSync']) {
  fs[method] = (from, to) => {
    if (`${from} ${to}`.includes('/.lapping-') && ++calls === nth) {
      real.writeFileSync(isAtomic ? '../saving' : path, text);
      if (isAtomic) real.renameSync('../saving', path);
    }
    return real[method](from, to);
  };
}
syncBuiltinESMExports();
