/** Reads a stream in pieces of given sizes. A read fails once the stream has ended. */
export function byteReader(source: AsyncIterable<Buffer>) {
  const chunks = source[Symbol.asyncIterator]();
  let rest: Buffer = Buffer.alloc(0);
  return async (size: number): Promise<Buffer> => {
    const parts = [rest];
    for (let held = rest.length; held < size; ) {
      const { done, value } = await chunks.next();
      if (done) throw new Error('The connection has ended');
      parts.push(value);
      held += value.length;
    }
    const all = parts.length > 1 ? Buffer.concat(parts) : rest;
    rest = all.subarray(size);
    return all.subarray(0, size);
  };
}
export type Read = ReturnType<typeof byteReader>;
