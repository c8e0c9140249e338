import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startScriptedModel } from '@gonggong/scripted-model';
import { bareEnv, CLI, gonggong, newInstallation, startEngines, startProcess } from '@gonggong/testkit';
import { Agent, fetch } from 'undici';
import type { Measure, Stage } from './stage.ts';

export async function succeed(exited: ReturnType<typeof gonggong>['exited']) {
  const { code, stdout, stderr } = await exited;
  if (code !== 0) throw new Error(`A command failed: ${stdout}${stderr}`);
  return undefined;
}

/** The commands of a member's machine, from binding it to leaving. */
export async function measureMachineCommands({ team, scene }: Stage, measure: Measure) {
  const shims = team.folder('shims');
  writeFileSync(join(shims, 'systemctl'), '#!/bin/sh\n', { mode: 0o755 });
  const env = { PATH: `${shims}:${bareEnv('').PATH}` };
  await measure('gonggong connect', 1, async () => void (await team.addMachine(scene.member, env)));
  const machine = team.machines.at(-1) ?? scene.machine;
  const run = async (...lines: string[]) => {
    for (const line of lines)
      await measure(`gonggong ${line.replace(/ (--|Work|ccswitch).*/, '')}`, 1, () =>
        succeed(machine.cli(...line.split(' '))),
      );
  };
  await run('--help', 'status', 'doctor', 'logs', 'network', 'ceiling', 'workspaces');
  await run('tools list', 'tools mirror official', 'upgrade --auto off');

  const model = await startScriptedModel();
  const add = `echo not-a-real-key | node "${CLI}" provider add Work --agent claude --url ${model.url} --model m`;
  await measure('gonggong provider add', 1, () =>
    succeed(startProcess('sh', ['-c', add], machine.env).exited),
  );
  await run('provider list', 'provider edit Work --model n', 'provider test Work', 'provider use Work');
  await run('provider remove Work');
  await run(
    `provider import ccswitch://v1/import?resource=provider&app=codex&name=A&endpoint=${model.url}&apiKey=not-a-key`,
  );
  await model.close();

  await run('stop');
  await measure('gonggong daemon', 1, async () => void (await machine.start()));
  await run('service install', 'service uninstall', 'disconnect');
}

/** The commands of the server's host. It ends by starting the server again, over TLS. */
export async function measureServerCommands({ team }: Stage, measure: Measure, withBackup: boolean) {
  const onServer = (...args: string[]) =>
    succeed(gonggong(args, { ...bareEnv(team.dir), ...team.options.env }).exited);
  const data = ['--data', team.dataDir];
  await measure('gonggong admin reset-password', 1, () =>
    onServer('admin', 'reset-password', 'rare', ...data),
  );
  if (withBackup) {
    const folder = team.folder();
    const file = join(folder, 'backup.tar.gz');
    await measure('gonggong backup', 1, () => onServer('backup', file, ...data));
    await measure('gonggong restore', 1, () => onServer('restore', file, '--data', join(folder, 'data')));
    rmSync(folder, { recursive: true });
  }
  await team.server.kill();
  await measure('gonggong server', 1, async () => void (await team.startServer()));

  await team.server.kill();
  team.options.args = ['--tls'];
  await team.startServer();
  // As for a machine that is being bound, this is the request that precedes trust.
  const dispatcher = new Agent({ connect: { rejectUnauthorized: false } });
  await measure('GET /api/ca.pem', 7, async () => {
    const response = await fetch(`${team.url}/api/ca.pem`, { dispatcher });
    if (!(await response.text()).includes('CERTIFICATE')) throw new Error('The server gave no CA');
  });
  await dispatcher.close();
}

export async function measureMove({ team }: Stage, measure: Measure) {
  await team.server.kill();
  const engines = await startEngines();
  try {
    const env = { ...bareEnv(team.dir), ...(await newInstallation(engines.urls)) };
    await measure('gonggong move', 1, () => succeed(gonggong(['move', '--data', team.dataDir], env).exited));
  } finally {
    await engines.stop();
  }
}
