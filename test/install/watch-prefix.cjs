// Loaded into every Node process of an install. When npm starts its second install, in the clone of a git URL,
// this notes the files that the first has unpacked so far.
const { appendFileSync, readdirSync } = require('node:fs');
const { basename } = require('node:path');

if (process.argv[2] === 'install' && basename(process.cwd()).startsWith('git-clone')) {
  const entries = readdirSync(process.env.WATCHED_PREFIX, { recursive: true, withFileTypes: true });
  appendFileSync(process.env.WATCH_LOG, `${entries.filter((entry) => entry.isFile()).length} files\n`);
}
