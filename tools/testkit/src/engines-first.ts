import { startEngines } from './engines.ts';

/** With the engines named in the environment, every `Team` of the suite runs on them. */
export async function setup() {
  const engines = await startEngines();
  process.env.GONGGONG_TEST_ENGINES = JSON.stringify(engines.urls);
  return engines.stop;
}
