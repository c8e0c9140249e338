/** The viewer shows this much text; a larger file is downloaded. */
export const VIEWER_MAX_BYTES = 2 * 1024 * 1024;

const TYPES = new Map(
  Object.entries({
    png: 'image/png',
    jpg: 'image/jpeg',
    jpeg: 'image/jpeg',
    gif: 'image/gif',
    webp: 'image/webp',
    avif: 'image/avif',
    bmp: 'image/bmp',
    ico: 'image/x-icon',
    svg: 'image/svg+xml',
    pdf: 'application/pdf',
    mp4: 'video/mp4',
    mov: 'video/mp4',
    webm: 'video/webm',
    mp3: 'audio/mpeg',
    m4a: 'audio/mp4',
    wav: 'audio/wav',
    ogg: 'audio/ogg',
    flac: 'audio/flac',
  }),
);

/** The type of a file that a browser may show in place. Any other file is only ever downloaded. */
export const mediaType = (name: string) => TYPES.get(/\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '');

export const isImage = (name: string) => mediaType(name)?.startsWith('image/') ?? false;

const NAME_MAX_BYTES = 200;

/** A name that is one harmless path segment on every platform. It keeps its script and its extension. */
export function safeFileName(name: string): string {
  const last = name.normalize('NFC').split(/[\\/]/).at(-1) ?? '';
  const cleaned = last
    .slice(-1000)
    .replace(/[\p{Cc}\p{Bidi_Control}<>:"|?*]/gu, '_')
    .replace(/^\s+|[\s.]+$/g, '')
    .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)|\.git(ignore|attributes)?$)/i, '_');
  const extension = /\.\w{1,16}$/.exec(cleaned)?.[0] ?? '';
  const stem = cleaned.slice(0, cleaned.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(NAME_MAX_BYTES));
  return (stem.slice(0, read) + extension).toWellFormed() || 'file';
}
