import { NETWORK_TEST_BYTES, type NetworkFigures, Problem } from '@gonggong/protocol';
import type { Dialer } from '../link/dialer.ts';

const ROUND_TRIPS = 7;
const TIMEOUT_MS = 50_000;

/** The median round trip of a small request, and the speed of one 4 MiB transfer each way. */
export async function measureNetwork(dialer: Dialer): Promise<NetworkFigures> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  async function timed(request: Parameters<Dialer['request']>[0]) {
    const began = performance.now();
    const response = await dialer.request({ ...request, signal });
    const body = await response.arrayBuffer();
    if (!response.ok) throw new Problem('unavailable', `The server answered ${response.status}`);
    return { ms: performance.now() - began, body };
  }
  const trips: number[] = [];
  while (trips.length < ROUND_TRIPS) trips.push((await timed({ path: '/api/health' })).ms);
  const path = '/api/daemon/network';
  const down = await timed({ path });
  const headers = { 'content-type': 'application/octet-stream' };
  const up = await timed({ path, method: 'POST', headers, body: new Uint8Array(down.body) });
  const rounded = (value = 0) => Number(value.toPrecision(3));
  const mbps = (ms: number) => rounded((NETWORK_TEST_BYTES * 8) / 1000 / ms);
  return {
    latencyMs: rounded(trips.sort((a, b) => a - b)[ROUND_TRIPS >> 1]),
    downMbps: mbps(down.ms),
    upMbps: mbps(up.ms),
  };
}
