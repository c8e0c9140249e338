// What web.bench.ts does and times inside the page.
const frame = () => new Promise(requestAnimationFrame);
const log = () => document.querySelector('[role=log]');
const usable = () => log()?.querySelector('[data-message]') && document.querySelector('textarea');

/** Resolves after the first frame in which `check` holds has been drawn. */
async function painted(check) {
  const deadline = performance.now() + 30_000;
  do {
    if (performance.now() > deadline) throw new Error(`The page never reached ${check}`);
    await frame();
  } while (!check());
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  await new Promise((resolve) => {
    port1.onmessage = resolve;
  });
  return performance.now();
}

window.probe = {
  usableAt: painted(usable),

  /** The same moment in an app whose markup is not ours: this text, and somewhere to type. */
  usableWith: (text) =>
    painted(
      () => document.querySelector('textarea, [contenteditable]') && document.body.textContent.includes(text),
    ),

  /** From Enter to the message being in the page and laid out, and how many frames began without it. */
  async send(text) {
    const input = document.querySelector('textarea');
    input.focus();
    document.execCommand('insertText', false, text);
    await frame();
    const start = performance.now();
    input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true }));
    await null;
    let missedFrames = 0;
    for (; !log().textContent.includes(text); missedFrames++) await frame();
    log().getBoundingClientRect();
    return { ms: performance.now() - start, missedFrames };
  },

  async switchTo(groupId) {
    const before = log();
    await new Promise((resolve) => setTimeout(resolve, 100));
    const start = performance.now();
    document.querySelector(`nav a[href="/g/${groupId}"]`).click();
    return (await painted(() => log() !== before && usable())) - start;
  },

  /** A fast flick that never ends. Returns how many messages went by. */
  async scroll(pixels, frames) {
    const seen = new Set();
    for (let n = 0; n < frames; n++) {
      log().scrollTop += pixels;
      await frame();
      for (const { dataset } of log().querySelectorAll('[data-message]')) seen.add(dataset.message);
    }
    return seen.size;
  },
};
