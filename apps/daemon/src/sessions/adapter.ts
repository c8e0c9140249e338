import { once } from 'node:events';
import { Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import type { Command, Processes } from '../processes/processes.ts';

const STDERR_KEPT_CHARS = 2000;

export interface AdapterClient {
  update(update: acp.SessionUpdate): void;
  permission(
    request: acp.RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<acp.RequestPermissionResponse>;
  /** A promise while the adapter must not be read. */
  room(): Promise<void> | undefined;
}

/** An adapter's process, and the ACP connection over its standard streams. */
export function startAdapter(processes: Processes, command: Command, client: AdapterClient) {
  const tree = processes.spawn(command);
  const { child } = tree;
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_KEPT_CHARS);
  });
  child.stdin.on('error', () => child.stdin.destroy());

  async function* paced(): AsyncGenerator<Uint8Array> {
    for await (const chunk of child.stdout) {
      yield chunk;
      await client.room();
    }
  }
  const connection = acp
    .client({ name: 'gonggong' })
    .onNotification(acp.methods.client.session.update, ({ params }) => client.update(params.update))
    .onRequest(acp.methods.client.session.requestPermission, ({ params, signal }) =>
      client.permission(params, signal),
    )
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), ReadableStream.from(paced())));

  /** Resolves with the cause. */
  const exited = once(child, 'exit').then(
    ([code, signal]) =>
      `The agent's adapter ended with ${signal ?? `exit code ${code}`}. ${stderr.trim()}`.trim(),
    (error: Error) => `Cannot start the agent's adapter: ${error.message}`,
  );
  return {
    agent: connection.agent,
    exited,
    async stop() {
      child.stdin.end();
      await tree.kill();
    },
  };
}

export type Adapter = ReturnType<typeof startAdapter>;
