import { URLS } from './contract.ts';

const HEAD =
  '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">';

/** The program runs in a frame as large as a page's area, so `vw`, `vh` and `position: fixed` need no rewriting. */
export const previewPage = (version: string) => `${HEAD}<title>Mini program</title>
<body data-version="${version}"><aside id="notice"></aside><main id="phone"><header id="navigation"></header>
<iframe title="Mini program" srcdoc="<!doctype html><body><script src='${URLS.runtime}'></script><script src='${URLS.program}'></script>"></iframe>
<nav id="tabs" hidden></nav></main>`;

export const phonePage = `${HEAD}<title>WeChat · 微信</title>
<body style="margin: 24px; font: 20px/1.5 system-ui, sans-serif; text-align: center">
<img src="${URLS.code}" alt="QR code · 二维码" style="width: min(440px, 100%)">
<p lang="en">Scan it with WeChat. It expires, and only the mini program's developers can open it.</p>
<p lang="zh-CN">请用微信扫码。二维码会过期，且只有该小程序的开发者可以打开。</p>`;
