// Preloaded with `node --import`. Records the process's own peak resident memory, in MB.
import { writeFileSync } from 'node:fs';

const file = process.env.PEAK_MEMORY_FILE;
// Agents are Node programs too, and must not answer for lapping.
delete process.env.PEAK_MEMORY_FILE;
if (file) process.on('exit', () => writeFileSync(file, String(process.resourceUsage().maxRSS / 1024)));
