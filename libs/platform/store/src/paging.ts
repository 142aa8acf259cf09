import { Label, type Page, type PageQuery, Refusal } from '@toolgate/contracts';

function badCursor(): Refusal {
  return new Refusal('invalid_request', 'cursor must be the nextCursor of an earlier page of this list.');
}

/** The sort key of the last item that the reader has, or undefined on the first page. */
export function cursorKey({ cursor }: PageQuery, shape = /./): string | undefined {
  if (cursor === undefined) return undefined;
  const key = Label.safeParse(Buffer.from(cursor, 'base64url').toString());
  if (!key.success || !shape.test(key.data)) throw badCursor();
  return key.data;
}

/** Makes a page from up to `limit + 1` rows: the extra one only shows that more follow. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  keyOf: (row: Row) => string,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(toItem),
    nextCursor: last === undefined ? null : Buffer.from(keyOf(last)).toString('base64url'),
  };
}

/** Pages a list that is held in memory, in order of name. */
export function pageByName<Row extends { name: string }, Item>(
  rows: Row[],
  query: PageQuery,
  toItem: (row: Row) => Item,
): Page<Item> {
  const after = cursorKey(query) ?? '';
  const remaining = rows.filter((row) => row.name > after).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return toPage(remaining, query.limit, (row) => row.name, toItem);
}
