/** Makes text from a cluster inert in Slack and in Mattermost. */
import { clip } from '@deadwood/state-machines';

const LONGEST = 600;
/** Dotted words that people copy, and that end in no public domain. */
const NO_DOMAIN = /^([a-z\d-]+\.(ec2|[a-z-]+-\d\.compute)\.internal|limits\.max(Unhealthy|Concurrent))\.?$/;

/**
 * A code span keeps Markdown out, but Slack finds mentions and addresses even there, and Mattermost rewrites Slack's
 * `<...>` before it parses. The two share no escape, so what they look for is replaced.
 */
export function quoted(text: string): string {
  const plain = clip(text, LONGEST, '...')
    .normalize('NFKC')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replaceAll('`', "'")
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replaceAll('@', '(at)')
    .replace(/&(?=#?\w+;)/g, '& ')
    .replace(/[\p{L}\p{M}\p{N}\p{So}_.\u3002-]+/gu, (word) =>
      NO_DOMAIN.test(word) ? word : word.replace(/[.\u3002](?=\p{L})/gu, '[.]'),
    )
    .replace(/(?<=\p{L}):(?=\S)|:(?=\/)/gu, '[:]')
    .replaceAll('](', '] (');
  return `\`${plain.trim() || '?'}\``;
}
