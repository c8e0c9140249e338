/** Whether traffic to this host stays on the machine. Takes a bare host or a URL's `hostname`. */
export const isLoopback = (host: string) =>
  /^(127(\.\d{1,3}){3}|::1|\[::1\]|([\w-]+\.)*localhost)$/i.test(host);

/** Whether someone on the network could read what is sent to this URL. */
export function isExposed(url: string) {
  const { protocol, hostname } = new URL(url);
  return protocol === 'http:' && !isLoopback(hostname);
}
