/** All that the commands print passes through here, as it may hold text from a cluster. */
import { printable } from '../text.ts';

const clean = (lines: string[]): string => lines.map((line) => `${printable(line)}\n`).join('');

export const print = (...lines: string[]): void => void process.stdout.write(clean(lines));
export const printError = (...lines: string[]): void => void process.stderr.write(clean(lines));
export const printJson = (value: unknown): void => print(...JSON.stringify(value, null, 2).split('\n'));

/** Columns in kubectl's manner. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('   ')
      .trimEnd(),
  );
}

/** Aborts on the first SIGINT or SIGTERM. A second one ends the process as usual. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}
