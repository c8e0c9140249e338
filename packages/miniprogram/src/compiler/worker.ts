import { parentPort, workerData } from 'node:worker_threads';
import { build, stop } from 'esbuild';
import type { Build, Job } from '../contract.ts';
import { compileProject } from './compile.ts';

async function run({ toolchain, sources, runtimeScript }: Job): Promise<Build> {
  const stdin = { contents: runtimeScript, resolveDir: toolchain };
  try {
    const [compiled, { outputFiles }] = await Promise.all([
      compileProject(sources),
      build({ stdin, absWorkingDir: toolchain, bundle: true, write: false, logLevel: 'silent' }),
    ]);
    return { ...compiled, runtime: outputFiles[0]?.text ?? '' };
  } finally {
    await stop();
  }
}

void run(workerData).then((result) => parentPort?.postMessage(result));
