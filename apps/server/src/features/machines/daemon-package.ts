import { createHash, X509Certificate } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isExposed, type Upgrade } from '@gonggong/protocol';
import type { ServerConfig } from '../../platform/config.ts';

const PATH = '/api/daemon/package';

/** Describes the one-file daemon that this server hands out: undefined when there is no build of it. */
export function daemonOffer({ daemonFile, version }: Pick<ServerConfig, 'daemonFile' | 'version'>) {
  let known: { stamp: string; sha256: string } | undefined;
  return async (): Promise<Upgrade | undefined> => {
    const file = daemonFile && (await stat(daemonFile).catch(() => undefined));
    if (!daemonFile || !file) return undefined;
    const stamp = `${file.mtimeMs}:${file.size}`;
    if (known?.stamp !== stamp) {
      const hash = createHash('sha256');
      for await (const chunk of createReadStream(daemonFile)) hash.update(chunk);
      known = { stamp, sha256: hash.digest('hex') };
    }
    return { version, path: PATH, sha256: known.sha256 };
  };
}

/**
 * The script holds no character that sh, PowerShell or cmd treats specially between double quotes, and
 * does hold a space, without which PowerShell would drop the quotes. The download sends no secret and
 * is trusted for its checksum alone, since the machine cannot know the server's CA yet.
 */
const bootstrap = (scheme: string, sha256: string) =>
  [
    "let q=require,f=q('fs'),a=process.argv,",
    "no=e=>{console.error('gonggong: '+(e.message||e.code||e));process.exit(1)};",
    `q('${scheme}').get(a[1]+'${PATH}',{rejectUnauthorized:false},`,
    "r=>q('stream/consumers').buffer(r).then(b=>{",
    `q('crypto').createHash('sha256').update(b).digest('hex')=='${sha256}'`,
    "||no('the download fails its checksum; copy a new command');",
    "let d=f.mkdtempSync(q('os').tmpdir()+'/gonggong-'),p=d+'/gonggong.mjs';f.writeFileSync(p,b);",
    "process.execArgv=[];a.splice(1,0,p,'join');",
    "return import(q('url').pathToFileURL(p))}).catch(no)).on('error',no)",
  ].join('');

/** One line that fetches the daemon, checks it, and lets it install, bind and run itself. */
export function joinCommand(origin: string, code: string, { sha256 }: Upgrade, authority?: string) {
  const pin = authority && createHash('sha256').update(new X509Certificate(authority).raw).digest('hex');
  return [
    `node -e "${bootstrap(new URL(origin).protocol.slice(0, -1), sha256)}"`,
    `"${origin}"`,
    code,
    ...(pin ? ['--pin', pin] : []),
    ...(isExposed(origin) ? ['--insecure-http'] : []),
  ].join(' ');
}
