/** Splits a file into documents. Outputs that were appended to each other have no separator between them. */
import { CORE_SCHEMA, load, mergeTag, YAMLException } from 'js-yaml';
import { messageOf } from '../errors.ts';

export interface Document {
  value: unknown;
  /** Its place in the text. */
  offset: number;
}

export class Malformed extends Error {
  readonly offset: number;
  /** Lines past that offset. */
  readonly lines: number;

  constructor(message: string, offset: number, lines = 0) {
    super(message);
    [this.offset, this.lines] = [offset, lines];
  }
}

/** Timestamps stay strings, as the API server sends them. */
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
/** Space, byte order marks, separators, comments, directives, Markdown fences, and what kubectl says on stderr. */
const FILLER = /\s+|^(?:---|\.\.\.)(?=\s|$)|[#%].*|^(?:```|Warning: |No resources found).*/my;
const BOUNDARY = /^(?:(?:---|\.\.\.)(?=\s|$)|\{|```|\uFEFF|(apiVersion|kind):)/gm;
const MOST_ALIASES = 1000;

/** An alias costs nothing to parse, so a small file can stand for billions of values. */
function expandsBeyond(value: unknown, most: number): boolean {
  const pending = [value];
  for (let seen = 0; pending.length > 0;) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) continue;
    for (const child of Object.values(next)) {
      if (++seen > most) return true;
      pending.push(child);
    }
  }
  return false;
}

function parseYaml(source: string, offset: number): unknown {
  let value;
  try {
    value = load(source, { schema: SCHEMA, maxAliases: MOST_ALIASES });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw new Malformed(`this is not valid YAML, or it is cut short: ${error.reason}`, offset, error.mark?.line);
  }
  if (expandsBeyond(value, source.length + 100_000))
    throw new Malformed('its YAML aliases expand to too much data', offset);
  return value;
}

function endOfYaml(text: string, start: number): number {
  const keys = new Set([/^(apiVersion|kind):/.exec(text.slice(start, start + 11))?.[1]]);
  BOUNDARY.lastIndex = start + 1;
  for (let match; (match = BOUNDARY.exec(text)); keys.add(match[1]))
    if (!match[1] || keys.has(match[1])) return match.index;
  return text.length;
}

function endOfJson(text: string, start: number): number {
  let [depth, quoted] = [0, false];
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  throw new Malformed('the JSON that begins here never ends, so the file is cut short', start);
}

function parseJson(source: string, offset: number): unknown {
  try {
    return JSON.parse(source);
  } catch (error) {
    // `kubectl -o kyaml` and flow YAML begin with a brace too, but do not quote their keys.
    if (!/^[[{\s]*"/.test(source)) return parseYaml(source, offset);
    const [, why = '', position = '0'] = /^(.*?)(?: at position (\d+).*)?$/s.exec(messageOf(error)) ?? [];
    throw new Malformed(`this is not valid JSON: ${why.slice(0, 100)}`, offset + Number(position));
  }
}

export function* documentsIn(text: string): Generator<Document> {
  for (let at = 0; at < text.length;) {
    FILLER.lastIndex = at;
    if (FILLER.test(text)) {
      at = FILLER.lastIndex;
      continue;
    }
    const isJson = text[at] === '{' || text[at] === '[';
    const end = isJson ? endOfJson(text, at) : endOfYaml(text, at);
    // YAML that was pasted with an indent keeps it on its first line too.
    const indent = /[ ]*$/.exec(text.slice(Math.max(0, at - 64), at))?.[0] ?? '';
    yield {
      value: isJson ? parseJson(text.slice(at, end), at) : parseYaml(indent + text.slice(at, end), at),
      offset: at,
    };
    at = end;
  }
}
