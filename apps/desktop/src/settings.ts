import {
  createDialer,
  type Home,
  pinnedAuthority,
  readBinding,
  type ServerAddress,
  serverOrigin,
} from '@gonggong/daemon';
import * as z from 'zod';

const FILE = 'desktop/server.json';
const Server = z.object({ url: z.url(), ca: z.string().optional(), insecureHttp: z.boolean().optional() });

export interface ServerChoice {
  url?: string;
  pin?: string;
  insecureHttp?: boolean;
}

/** The server that was named now, else the one that was named last, else the one that the machine is bound to. */
export async function chooseServer(
  home: Home,
  { url: typed, pin, insecureHttp }: ServerChoice,
): Promise<ServerAddress> {
  // Parsing drops the machine's token, which the app has no use for.
  const known = [await home.read(FILE, Server), Server.optional().parse(await readBinding(home))];
  const url = typed ? serverOrigin(typed) : known.find(Boolean)?.url;
  if (!url) throw new Error("Give your team's address once: gonggong desktop https://chat.example.com");
  const same = known.filter((server) => server?.url === url);
  const server = {
    url,
    ca: pin ? await pinnedAuthority(url, pin) : same.find((each) => each?.ca)?.ca,
    insecureHttp: insecureHttp ?? same.some((each) => each?.insecureHttp),
  };
  const { api } = createDialer(server);
  // A mistyped address is refused before it is kept.
  if (same.length === 0) await api('GET /api/health');
  if (typed || pin) await home.write(FILE, server);
  return server;
}
