import type { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';

export interface TextSink {
  update(update: acp.SessionUpdate): void;
  /** A promise while the adapter must not be read. */
  room(): Promise<void> | undefined;
}

const TextChunk = z.compile(
  z.object({
    method: z.literal('session/update'),
    params: z.object({
      update: z.strictObject({
        sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk']),
        content: z.object({ type: z.literal('text'), text: z.string() }),
        messageId: z.string().nullish(),
      }),
    }),
  }),
);

/** Adapters also print banners and logs, which are no messages. */
function messageIn(line: string): acp.AnyMessage | undefined {
  try {
    return line.trimStart().startsWith('{') ? JSON.parse(line.trim()) : undefined;
  } catch {
    return undefined;
  }
}

/** Order holds, since the library asks for the next message only when it has dispatched the last. */
async function* exceptText(stdout: Readable, sink: TextSink) {
  let unfinished = '';
  for await (const chunk of stdout.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    if (unfinished.length > acp.DEFAULT_MAX_MESSAGE_BYTES)
      throw new acp.MessageTooLargeError(acp.DEFAULT_MAX_MESSAGE_BYTES);
    for (const message of lines.map(messageIn)) {
      const { data } = TextChunk.safeParse(message);
      if (data) sink.update(data.params.update);
      else if (message) yield message;
    }
    const full = sink.room();
    if (full) await full;
  }
}

/** The library takes a writer for each message, and a real `WritableStream` builds two errors at each release. */
function linesTo(stdin: Writable) {
  const write = (message: unknown) =>
    new Promise<void>((resolve, reject) =>
      stdin.write(`${JSON.stringify(message)}\n`, (error) => (error ? reject(error) : resolve())),
    );
  return { getWriter: () => ({ write, releaseLock() {} }) } as WritableStream;
}

/**
 * ACP over a process's pipes, with plain text going straight to `sink`. Text is nearly all that an agent
 * sends, and the library's own streams and dispatch cost several times the rest of its way.
 */
export const stdioStream = (stdin: Writable, stdout: Readable, sink: TextSink): acp.Stream => ({
  readable: ReadableStream.from(exceptText(stdout, sink)),
  writable: linesTo(stdin),
});
