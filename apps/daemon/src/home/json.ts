import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import JSON5 from 'json5';

/** UTF-8, or whatever a byte order mark says: PowerShell and Notepad write UTF-16. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, 'utf-8');

/** Takes comments and trailing commas too. An error gives the place, and quotes no more than one character. */
export const parseLenientJson = (text: string): unknown => JSON5.parse(text);
