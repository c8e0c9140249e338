import { buildProgram } from '@gonggong/testkit';

/** `GONGGONG_BUILD=none` tests the last build; `node` or `web` rebuilds only that half. */
export default function buildFirst() {
  if (process.env.GONGGONG_BUILD !== 'none') buildProgram(process.env.GONGGONG_BUILD);
}
