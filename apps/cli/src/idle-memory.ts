const LOOK_MS = 5000;
const IDLE_UTILIZATION = 0.005;
const GROWTH_BYTES = 2 * 1024 * 1024;

/** The inspector is the only door to a collection that also shrinks the heap. A session of our own opens no port. */
async function releaseMemory() {
  const session = new (await import('node:inspector')).Session();
  session.connect();
  session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
}

/**
 * V8 keeps the room that start-up or a burst needed. This gives it back after five quiet seconds, at the
 * price of a pause of some tens of milliseconds, so that busy times keep their large, fast heap.
 */
export function trimWhenIdle() {
  if (!process.features.inspector) return;
  let since = performance.eventLoopUtilization();
  let floor = 0;
  setInterval(() => {
    const { utilization } = performance.eventLoopUtilization(since);
    since = performance.eventLoopUtilization();
    const { heapTotal } = process.memoryUsage();
    floor = Math.min(floor, heapTotal);
    if (utilization > IDLE_UTILIZATION || heapTotal < floor + GROWTH_BYTES) return;
    floor = heapTotal;
    void releaseMemory();
  }, LOOK_MS).unref();
}
