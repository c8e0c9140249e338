import { mediaType, safeFileName } from '@gonggong/protocol';

const encodeName = (name: string) =>
  encodeURIComponent(safeFileName(name)).replace(/['()*]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);

/**
 * Headers under which someone else's file cannot run on this origin. Only known media keep a type,
 * SVG shows in an `<img>` but downloads when opened, and a sandbox holds whatever is opened anyway.
 */
export function untrustedFileHeaders(name: string, download: boolean) {
  const type = mediaType(name);
  const inline = type && type !== 'image/svg+xml' && !download;
  // Browsers show no PDF in a sandbox; their viewer has an origin of its own.
  const sandbox =
    type === 'application/pdf'
      ? ''
      : "sandbox; default-src 'none'; media-src 'self'; style-src 'unsafe-inline'; ";
  return {
    'content-type': type ?? 'application/octet-stream',
    'content-disposition': `${inline ? 'inline' : 'attachment'}; filename*=UTF-8''${encodeName(name)}`,
    'content-security-policy': `${sandbox}frame-ancestors 'self'`,
    'cross-origin-resource-policy': 'same-origin',
    'accept-ranges': 'bytes',
  };
}
