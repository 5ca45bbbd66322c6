/** Measures text in the font that the page ships, so that the layout needs no browser. */
import { fileURLToPath } from 'node:url';
import { openSync, type Font } from 'fontkit';

export const fontFile = (name: string): string => fileURLToPath(import.meta.resolve(`@fontsource/inter/${name}`));

const open = (weight: number): Font => openSync(fontFile(`files/inter-latin-${weight}-normal.woff2`)) as Font;
const FONTS = { 400: open(400), 600: open(600) };

export function widthOf(text: string, size: number, weight: keyof typeof FONTS = 400): number {
  const font = FONTS[weight];
  return Math.round((font.layout(text).advanceWidth / font.unitsPerEm) * size * 10) / 10;
}

export function wrap(text: string, size: number, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer, size) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
