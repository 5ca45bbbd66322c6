import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure, messageOf } from '../errors.ts';

/** The build leaves the page and the drawings beside the bundle. They are read on request, and take no memory meanwhile. */
export function readBuilt(name: string): Promise<Buffer> {
  return readFile(join(__dirname, 'ui', name)).catch((error: unknown) => {
    throw new Failure(`This build lacks the visualizer's files: ${messageOf(error)}. Run make build.`);
  });
}
