/**
 * Runs first in a page that the workbench frames. It adds no element and makes no request: it tells the
 * app what was clicked and where selectors are, and the app draws. The page can forge all that it says.
 * Its other half is `preview-pins/frame-link.ts` in the web app.
 */
export const POINTER_SCRIPT = String.raw`(() => {
  const app = document.currentScript.dataset.app;
  document.currentScript.remove();
  if (parent === window || parent !== top) return;
  const host = parent;
  const tell = (message) => host.postMessage({ gonggong: message }, app);

  const errors = [];
  const failedRequests = [];
  const keep = (list, text) => list.push(text.slice(0, 500)) > 10 && list.shift();
  const show = (value) => {
    try {
      if (value instanceof Error) return [String(value), ...(value.stack ?? '').split('\n').slice(1, 3)].join('\n');
      return typeof value === 'object' ? JSON.stringify(value) : String(value);
    } catch {
      return '[object]';
    }
  };
  // A query or a fragment may hold a token.
  const failed = (method, url, outcome) =>
    keep(failedRequests, [String(method).toUpperCase(), String(url).split(/[?#]/)[0].replace(location.origin, ''), outcome].join(' '));

  const { error } = console;
  console.error = (...values) => {
    keep(errors, values.map(show).join(' '));
    error.apply(console, values);
  };
  addEventListener('error', (event) => {
    if (event.target === window) keep(errors, show(event.error ?? event.message));
    else failed('GET', event.target.currentSrc || event.target.src || event.target.href, 'failed');
  }, true);
  addEventListener('unhandledrejection', (event) => keep(errors, show(event.reason)));
  const { fetch } = window;
  window.fetch = (...given) => {
    const note = (outcome) => failed(given[1]?.method ?? given[0]?.method ?? 'GET', given[0]?.url ?? given[0], outcome);
    return fetch(...given).then(
      (response) => {
        if (response.status >= 400) note(response.status);
        return response;
      },
      (reason) => {
        if (reason?.name !== 'AbortError') note('failed');
        throw reason;
      },
    );
  };
  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (...given) {
    const note = () => failed(given[0], given[1], this.status || 'failed');
    this.addEventListener('error', note, { once: true });
    this.addEventListener('load', () => this.status >= 400 && note(), { once: true });
    return open.apply(this, given);
  };

  /** From the nearest ancestor with a name of its own. Ids that a framework generates change between loads. */
  function selectorOf(element) {
    const steps = [];
    for (let at = element; at; at = at.parentElement) {
      const [id, testId] = [at.getAttribute('id') ?? '', at.getAttribute('data-testid')];
      const names = [/^[a-z][\w-]*$/i.test(id) && !/\d{3}|_r_/i.test(id) && '#' + id, testId && '[data-testid="' + CSS.escape(testId) + '"]'];
      const name = names.find((one) => one && document.querySelectorAll(one).length === 1);
      if (name) return [name, ...steps].join(' > ');
      const alike = [...(at.parentElement?.children ?? [])].filter((other) => other.localName === at.localName);
      steps.unshift(CSS.escape(at.localName) + (alike.length > 1 ? ':nth-of-type(' + (alike.indexOf(at) + 1) + ')' : ''));
      if (at === document.body) break;
    }
    return steps.join(' > ');
  }
  function boxOf(element) {
    if (!element?.getClientRects().length) return null;
    const { left, top, width, height } = element.getBoundingClientRect();
    return { left, top, width, height };
  }
  function find(selector) {
    try {
      return document.querySelector(selector);
    } catch {
      return null;
    }
  }

  const route = () => location.pathname + location.search + location.hash;
  const crosshair = new CSSStyleSheet();
  crosshair.replaceSync('* { cursor: crosshair !important }');
  let wanted = { pointing: false, selectors: [] };
  let hovered;
  let told;
  let frame;
  function watch() {
    const layout = { t: 'layout', route: route(), hovered: boxOf(hovered), boxes: wanted.selectors.map((one) => [one, boxOf(find(one))]) };
    const json = JSON.stringify(layout);
    if (json !== told) tell(layout);
    told = json;
    if (wanted.pointing || wanted.selectors.length > 0) frame = requestAnimationFrame(watch);
  }
  addEventListener('message', (event) => {
    if (event.source !== host || event.origin !== app || !event.data?.gonggong) return;
    event.stopImmediatePropagation();
    wanted = event.data.gonggong;
    hovered = told = undefined;
    const own = document.adoptedStyleSheets.filter((sheet) => sheet !== crosshair);
    document.adoptedStyleSheets = wanted.pointing ? [...own, crosshair] : own;
    cancelAnimationFrame(frame);
    watch();
  });

  function pick(element, clientX, clientY) {
    const { left, top, width, height } = element.getBoundingClientRect();
    const share = (offset, size) => (Number.isFinite(offset / size) ? Math.min(1, Math.max(0, offset / size)) : 0.5);
    const words = element.innerText || ['aria-label', 'alt', 'placeholder'].map((name) => element.getAttribute(name)).find(Boolean);
    const pointed = {
      route: route(),
      selector: selectorOf(element),
      text: String(words ?? '').replace(/\s+/g, ' ').trim().slice(0, 300),
      x: share(clientX - left, width),
      y: share(clientY - top, height),
      viewport: { width: innerWidth, height: innerHeight },
      errors,
      failedRequests,
    };
    tell({ t: 'picked', pointed });
  }
  const swallow = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const name of ['pointerdown', 'pointerup', 'mousedown', 'mouseup', 'click', 'dblclick', 'touchend'])
    addEventListener(name, (event) => {
      if (!wanted.pointing || !event.isTrusted) return;
      swallow(event);
      // A disabled control gets no click.
      if (name === 'pointerup' && event.button === 0) pick(event.target, event.clientX, event.clientY);
    }, { capture: true, passive: false });
  addEventListener('keydown', (event) => {
    if (!wanted.pointing || !['Enter', 'Escape'].includes(event.key)) return;
    swallow(event);
    if (event.key === 'Enter') pick(event.target);
    else tell({ t: 'escape' });
  }, true);
  addEventListener('pointerover', (event) => (hovered = wanted.pointing ? event.target : undefined), true);
  addEventListener('pointerout', () => (hovered = undefined), true);
  tell({ t: 'ready' });
})();
`;
