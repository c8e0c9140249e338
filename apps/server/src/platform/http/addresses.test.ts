import { expect, test } from 'vitest';
import { namesOf, usesTls } from './addresses.ts';

test.each([
  [{ host: '127.0.0.2' }, false],
  [{ host: '::1' }, false],
  [{ host: 'localhost', publicUrl: 'https://chat.test' }, false],
  [{ host: '127.0.0.1', tls: true }, true],
  [{ host: '0.0.0.0' }, true],
  [{ host: '::' }, true],
  [{ host: '192.0.2.7' }, true],
  [{ host: '127.0.0.1.chat.test' }, true],
  [{ host: '0.0.0.0', insecureHttp: true }, false],
  [{ host: '0.0.0.0', insecureHttp: true, publicUrl: 'http://chat.test' }, false],
])('%o uses TLS: %s', (config, expected) => expect(usesTls(config)).toBe(expected));

test.each([
  { host: '0.0.0.0', publicUrl: 'http://chat.test' },
  { host: '0.0.0.0', tlsCert: 'cert.pem' },
  { host: '0.0.0.0', tls: true, insecureHttp: true },
])('%o is refused', (config) => expect(() => usesTls(config)).toThrow(/--/));

test('the certificate covers the public name and the previews under it', () => {
  expect(namesOf({ host: '192.0.2.7', publicUrl: 'https://chat.test:8443' })).toEqual([
    'localhost',
    '127.0.0.1',
    '192.0.2.7',
    'chat.test',
    '*.chat.test',
  ]);
});
