import { type Diagnostic, describeDiagnostic, URLS } from '../../src/contract.ts';
import { h, shell, shellPart } from './dom.ts';
import { isChinese, t } from './text.ts';

const SHOWN_MAX = 100;
const REPORT_MAX_CHARS = 1000;

const seen = new Set<string>();
/** What the compiler has already listed, and told the Bot. */
const foreseen = new Set<string>();
const headline = h('span');
const list = h('ul');
const count = h('summary');
const details = h('details', { hidden: true }, count, list);

function add(text: string) {
  if (seen.has(text) || seen.size >= SHOWN_MAX) return false;
  seen.add(text);
  list.append(h('li', {}, text));
  count.textContent = t.problems(seen.size);
  details.hidden = false;
  return true;
}

function tellBot(text: string) {
  fetch(URLS.report, { method: 'POST', body: text.slice(0, REPORT_MAX_CHARS) }).catch(() => {});
}

/** The label above the phone, and the list of problems behind it. */
export function showNotice(diagnostics: Diagnostic[], compiles: boolean) {
  shell.documentElement.lang = isChinese ? 'zh-CN' : 'en';
  shellPart('notice').append(h('strong', {}, t.approximation), headline, details);
  headline.textContent = compiles ? t.explanation : t.broken;
  for (const diagnostic of diagnostics) {
    add(describeDiagnostic(diagnostic));
    foreseen.add(diagnostic.message);
  }
  details.open = !compiles;
}

/** `name` is such as `wx.login` or `<map>`. */
export function reportUnsupported(name: string) {
  Object.assign(headline, {
    className: 'latest',
    textContent: t.unsupported(name),
    title: t.unsupported(name),
  });
  if (!foreseen.has(name) && add(t.unsupported(name))) tellBot(`unsupported: ${name}`);
}

export function reportError(error: unknown, where?: string) {
  console.error(error);
  const reason = typeof error === 'object' && error && 'errMsg' in error ? error.errMsg : error;
  const text = [where, String(reason)].filter(Boolean).join(': ');
  if (add(text)) tellBot(text);
}
