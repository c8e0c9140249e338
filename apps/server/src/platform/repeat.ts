/** Starts `job` at each interval, unless it is still running. Returns the way to stop, which waits for it. */
export function repeat(
  everyMs: number,
  job: (stopped: AbortSignal) => Promise<void>,
  onError: (err: unknown) => void,
) {
  const stop = new AbortController();
  let running: Promise<void> | undefined;
  const timer = setInterval(() => {
    running ??= job(stop.signal)
      .catch(onError)
      .finally(() => {
        running = undefined;
      });
  }, everyMs);
  return async () => {
    clearInterval(timer);
    stop.abort();
    await running;
  };
}
