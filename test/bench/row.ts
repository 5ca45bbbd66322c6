/** One line of the result. Without a target it is there for comparison. */
export type Row = { measure: string; result: string; target?: string; met?: boolean };

export const fixed = (value: number, digits = 0) =>
  value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const markdown = ({ measure, result, target = '', met }: Row) =>
  `| ${measure} | ${result} | ${target} | ${met === undefined ? '' : met ? 'met' : 'MISSED'} |`;
