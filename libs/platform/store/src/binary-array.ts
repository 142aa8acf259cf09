const ELEMENT_TYPE_IDS = { text: 25, bytea: 17 } as const;
const HEADER_BYTES = 20;

export type ElementType = keyof typeof ELEMENT_TYPE_IDS;

/**
 * A one-dimensional array in Postgres's binary format (`array_recv`). `pg` sends a Buffer as it is, so a batch is
 * neither escaped nor hex-encoded here, nor parsed there.
 */
export function binaryArray(type: ElementType, values: (string | Uint8Array | null)[]): Buffer {
  const size = values.reduce(
    (total, value) => total + 4 + (value === null ? 0 : Buffer.byteLength(value)),
    HEADER_BYTES,
  );
  const array = Buffer.allocUnsafe(size);
  const header = [1, values.includes(null) ? 1 : 0, ELEMENT_TYPE_IDS[type], values.length, 1];
  let offset = header.reduce((at, field) => array.writeInt32BE(field, at), 0);
  for (const value of values) {
    let length = -1;
    if (typeof value === 'string') length = array.write(value, offset + 4);
    else if (value !== null) {
      array.set(value, offset + 4);
      length = value.length;
    }
    offset = array.writeInt32BE(length, offset) + Math.max(length, 0);
  }
  return array;
}
