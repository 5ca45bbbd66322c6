// Outlives its parent by a moment. The pipe on stdin closes however the parent ends, even by SIGKILL.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const groups = new Set<number>();
for await (const line of createInterface({ input: process.stdin })) {
  const pid = Number(line.slice(1));
  if (line.startsWith('+')) groups.add(pid);
  else groups.delete(pid);
}
for (const pid of groups) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has already gone.
  }
}
// Let a write that was under way finish, or it would leave a file behind.
if (groups.size > 0) await sleep(100);
rmSync(process.argv[2]!, { recursive: true, force: true, maxRetries: 10 });
