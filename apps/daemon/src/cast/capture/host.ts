import type { CastFault } from '@gonggong/protocol';
import { listProcesses, withDescendants } from '../../processes/process-table.ts';
import { shownWindow, survey } from './desktop.ts';
import { hands } from './hands.ts';
import { loadNative } from './native.ts';
import { serveRfb } from './rfb-server.ts';

const PROCESSES_EVERY_MS = 5000;

export interface HostTask {
  job: 'check' | 'prompt' | 'picture' | 'serve';
  /** Where the capture packages are installed. */
  folder: string;
  pids: number[];
}

const print = (bytes: string | Buffer) => new Promise((written) => process.stdout.write(bytes, written));

/** Does one job on the owner's desktop, over standard input and output. Native code can crash, so this has a process of its own. */
export async function runWindowHost({ job, folder, pids }: HostTask) {
  const { robot, listWindows } = loadNative(folder);
  const look = () => survey(listWindows(), pids);
  const capture = async () =>
    shownWindow(look())
      ?.native.captureImage()
      .catch(() => undefined);

  function check(): CastFault | null {
    const isMac = process.platform === 'darwin';
    if (isMac && !robot.getScreenCapturePermission()) {
      if (job === 'prompt') robot.requestScreenCapturePermission();
      return { code: 'no_screen_permission' };
    }
    if (!shownWindow(look())) return { code: 'no_window' };
    if (!isMac || robot.getAccessibilityPermission()) return null;
    if (job === 'prompt') robot.requestAccessibilityPermission();
    return { code: 'no_input_permission' };
  }

  if (job === 'picture') return print((await (await capture())?.toPng()) ?? '');
  if (job !== 'serve') return print(JSON.stringify(check()));
  const input = hands(robot, look);
  process.on('exit', () => input.release()).on('SIGTERM', () => process.exit());
  setInterval(async () => {
    pids = withDescendants(await listProcesses(), ({ pid }) => pids.includes(pid));
  }, PROCESSES_EVERY_MS);
  return serveRfb(process.stdin, process.stdout, { capture, input });
}
