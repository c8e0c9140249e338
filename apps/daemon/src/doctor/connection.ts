import { type Check, check, isExposed, messageOf } from '@gonggong/protocol';
import type { Binding } from '../link/binding.ts';
import { createDialer, proxyFor, Unreachable } from '../link/dialer.ts';
import { probeLink } from './probe.ts';

const TIMEOUT_MS = 10_000;
const CLOCK_TOLERANCE_S = 60;
const CERTIFICATE_WARNING_MS = 14 * 24 * 3_600_000;

function certificateCheck(url: string, endsAt?: number): Check[] {
  if (url.startsWith('http:')) return [check(isExposed(url) ? 'certificate.none' : 'certificate.not_needed')];
  if (!endsAt) return [];
  const soon = endsAt - Date.now() < CERTIFICATE_WARNING_MS;
  return [
    check(soon ? 'certificate.expiring' : 'certificate.ok', new Date(endsAt).toISOString().slice(0, 10)),
  ];
}

/** Server, certificate, proxy and clock. What an earlier failure hides is left out, not guessed. */
export async function connectionChecks(binding: Binding, version: string): Promise<Check[]> {
  const proxy = URL.parse(proxyFor(new URL(binding.url)))?.host;
  const checks: Check[] = [];
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const health = await createDialer(binding).request({ path: '/api/health', signal });
    await health.body?.cancel();
    if (!health.ok) throw new Error(`${binding.url} answers with HTTP ${health.status}`);
    const skew = Math.round(Math.abs(Date.parse(health.headers.get('date') ?? '') - Date.now()) / 1000);
    checks.push(proxy ? check('proxy.ok', proxy) : check('proxy.none'));
    if (skew >= 0)
      checks.push(skew > CLOCK_TOLERANCE_S ? check('clock.off', String(skew)) : check('clock.ok'));
  } catch (error) {
    if (error instanceof Unreachable && error.aboutCertificate)
      return [check('certificate.untrusted', error.message)];
    return [check('server.unreachable', messageOf(error)), ...(proxy ? [check('proxy.failing', proxy)] : [])];
  }
  try {
    const { answer, certificateEndsAt } = await probeLink(binding, version);
    const server =
      answer.t === 'welcome'
        ? check('server.ok', binding.url)
        : check(answer.reason === 'protocol' ? 'server.other_protocol' : 'server.refused', answer.message);
    return [server, ...certificateCheck(binding.url, certificateEndsAt), ...checks];
  } catch (error) {
    return [check('server.no_socket', messageOf(error)), ...checks];
  }
}
