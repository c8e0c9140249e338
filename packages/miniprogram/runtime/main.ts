import { addGlobalErrorListener, type template } from 'glass-easel';
import { type Diagnostic, type Program, URLS } from '../src/contract.ts';
import { createWx } from './api/index.ts';
import { App } from './app.ts';
import componentStyles from './components/components.css';
import { listenForGestures } from './gestures.ts';
import { Router } from './router.ts';
import { h, shell } from './shell/dom.ts';
import { reportError, showNotice } from './shell/notice.ts';
import shellStyles from './shell/shell.css';
import { Units } from './units.ts';

const CHANGE_POLL_MS = 600;

async function reloadOnChange() {
  const answer = shell.hidden ? undefined : await fetch(URLS.version).catch(() => undefined);
  const version = answer?.ok && (await answer.text().catch(() => undefined));
  if (version && version !== shell.body.dataset.version) parent.location.reload();
  else setTimeout(reloadOnChange, CHANGE_POLL_MS);
}

function run(program: Program<template.ComponentTemplate['content']>) {
  const app = new App();
  const fail = (error: unknown, where?: string) => {
    reportError(error, where);
    app.call('onError', error instanceof Error ? error.stack : String(error));
    return false;
  };
  addGlobalErrorListener((error, _method, unit) => fail(error, typeof unit === 'string' ? unit : unit?.is));
  addEventListener('error', (event) => {
    event.preventDefault();
    fail(event.error ?? event.message);
  });
  addEventListener('unhandledrejection', (event) => {
    event.preventDefault();
    reportError(event.reason);
    app.call('onUnhandledRejection', { reason: event.reason, promise: event.promise });
  });

  Object.assign(globalThis, {
    getDate: (...args: [number]) => new Date(...args),
    getRegExp: (pattern: string, flags?: string) => new RegExp(pattern, flags),
  });
  const units = new Units(program);
  const router = new Router(program, units, app);
  Object.assign(globalThis, {
    ...units.constructors,
    App: app.define,
    getApp: () => app.instance,
    getCurrentPages: () => router.stack.map(({ instance }) => instance),
    wx: createWx(router),
  });
  listenForGestures();
  units.load('app');
  router.launch();
}

/** Without a program, the diagnostics say why there is none. */
function startPreview(diagnostics: Diagnostic[], program?: Parameters<typeof run>[0]) {
  shell.head.append(h('style', { textContent: shellStyles }));
  document.head.append(h('style', { textContent: componentStyles }));
  showNotice(diagnostics, Boolean(program));
  setTimeout(reloadOnChange, CHANGE_POLL_MS);
  // The frame has its size only once the parser has reached the tab bar after it.
  const start = () => program && run(program);
  if (shell.readyState === 'loading') shell.addEventListener('DOMContentLoaded', start);
  else start();
}

Object.assign(globalThis, { startPreview });
