import {
  askDaemon,
  bindMachine,
  type Home,
  isDaemonRunning,
  ownCommand,
  readBinding,
  type ServerAddress,
} from '@gonggong/daemon';
import type { RestClient } from '@gonggong/protocol';
import { startDetached } from './detached.ts';

/** This machine's daemon. It is a process of its own, which nothing that happens to the window can end. */
export class Machine {
  constructor(
    private readonly home: Home,
    private readonly server: ServerAddress,
    private readonly script?: string,
  ) {}

  async state() {
    const [binding, daemon] = await Promise.all([readBinding(this.home), askDaemon(this.home, 'status')]);
    return { binding, daemon };
  }

  /** Does nothing if it runs already, or the machine is not bound. */
  async start() {
    if (!(await readBinding(this.home)) || (await isDaemonRunning(this.home))) return;
    await startDetached([...ownCommand(this.script), 'daemon'], {
      ...process.env,
      GONGGONG_HOME: this.home.dir,
    });
  }

  /** Binds it to the person whom `api` speaks for. */
  async bind(api: RestClient) {
    const { code } = await api('POST /api/machines/codes');
    await bindMachine(this.home, this.server, code);
    await this.start();
  }
}
export type MachineState = Awaited<ReturnType<Machine['state']>>;
