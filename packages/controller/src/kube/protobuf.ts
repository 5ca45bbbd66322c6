/** Kubernetes' protobuf, read into the shapes that its JSON has. A field that a table leaves out is stepped over whole. */
import type { PbfReader } from 'pbf';

/** A repeated field is read once for each entry, and is given what has been read of it. */
export type Read<Value> = (reader: PbfReader, soFar?: Value) => Value | undefined;

/** Each field's number and reader. None may be missing, so a field that is added to a type must be added to its table. */
export type Table<Shape> = { [Key in keyof Required<Shape>]: [number, Read<NonNullable<Shape[Key]>>] };

export type Part<Whole, Key extends keyof Whole> = NonNullable<Whole[Key]>;

/** Go writes empty strings and zeros that its JSON leaves out. */
export const text: Read<string> = (reader) => {
  const length = reader.readVarint();
  return length === 0 ? undefined : (reader.buf as Buffer).toString(undefined, reader.pos, (reader.pos += length));
};
export const integer: Read<number> = (reader) => reader.readVarint(true);
export const nonZero: Read<number> = (reader) => reader.readVarint(true) || undefined;
export const flag: Read<boolean> = (reader) => reader.readBoolean();

export function message<Shape>(table: Table<Shape>): (reader: PbfReader) => Shape {
  const byNumber: ([string, Read<unknown>] | undefined)[] = [];
  for (const [key, [number, read]] of Object.entries(table as Table<Record<string, unknown>>))
    byNumber[number] = [key, read as Read<unknown>];
  return (reader) => {
    const end = reader.readVarint() + reader.pos;
    const object: Record<string, unknown> = {};
    for (let number; (number = reader.nextField(end));) {
      const field = byNumber[number];
      const value = field?.[1](reader, object[field[0]]);
      if (field && value !== undefined) object[field[0]] = value;
    }
    return object as Shape;
  };
}

export function repeated<Item>(read: Read<Item>): Read<Item[]> {
  return (reader, items = []) => {
    items.push(read(reader) as Item);
    return items;
  };
}

const entry = message<{ key: string; value?: string }>({ key: [1, text], value: [2, text] });

export const dictionary: Read<Record<string, string>> = (reader, entries = {}) => {
  const { key, value = '' } = entry(reader);
  entries[key] = value;
  return entries;
};

const instant = message<{ seconds?: number }>({ seconds: [1, integer] });

/** Making a stamp is slow, and those of one object often fall in the same second. */
let last = { seconds: NaN, stamp: '' };
export const time: Read<string> = (reader) => {
  const { seconds } = instant(reader);
  if (seconds === undefined) return undefined;
  if (seconds !== last.seconds) last = { seconds, stamp: `${new Date(seconds * 1000).toISOString().slice(0, -5)}Z` };
  return last.stamp;
};
