import { reportError } from '../shell/notice.ts';
import { type Callbacks, settle } from './callbacks.ts';

interface RequestOptions extends Callbacks {
  url: string;
  method?: string;
  data?: string | ArrayBuffer | object;
  header?: Record<string, string>;
  timeout?: number;
  dataType?: string;
  responseType?: string;
}

const formEncoded = (data: object) =>
  Object.entries(data)
    .map(([key, value]) =>
      [key, typeof value === 'object' ? JSON.stringify(value) : value].map(encodeURIComponent).join('='),
    )
    .join('&');

function prepare({ url, data, header, method: verb = 'GET' }: RequestOptions) {
  if (!/^https?:\/\//i.test(url)) throw new Error(`invalid url "${url}"`);
  const method = verb.toUpperCase();
  const headers = new Headers(header);
  const isRaw = typeof data === 'string' || data instanceof ArrayBuffer;
  if (method === 'GET' || method === 'HEAD') {
    const query = isRaw ? String(data) : formEncoded(data ?? {});
    return new Request(query ? `${url}${url.includes('?') ? '&' : '?'}${query}` : url, { method, headers });
  }
  if (!headers.has('content-type')) headers.set('content-type', 'application/json');
  const isForm = headers.get('content-type')?.includes('x-www-form-urlencoded');
  const body = isRaw ? data : data && (isForm ? formEncoded(data) : JSON.stringify(data));
  return new Request(url, { method, headers, body });
}

async function dataOf(response: Response, { dataType = 'json', responseType }: RequestOptions) {
  if (responseType === 'arraybuffer') return response.arrayBuffer();
  const text = await response.text();
  try {
    return dataType === 'json' ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** It leaves from the viewer's browser, without cookies. Through the daemon it could reach the owner's network. */
export function request(options: RequestOptions) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort('timeout'), options.timeout ?? 60_000);
  settle('request', { complete: () => {}, ...options }, async () => {
    const outgoing = prepare(options);
    try {
      const response = await fetch(outgoing, { credentials: 'omit', signal: controller.signal });
      const header = Object.fromEntries(response.headers);
      return { statusCode: response.status, header, cookies: [], data: await dataOf(response, options) };
    } catch (error) {
      const { origin } = new URL(outgoing.url);
      if (!controller.signal.aborted)
        reportError(`wx.request: ${origin} is unreachable, or does not allow CORS`);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  });
  return { abort: () => controller.abort('abort') };
}
