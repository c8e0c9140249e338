import * as z from 'zod';

/** The daemon's own server. Calls to it are not judged, so no other may have its name. */
export const BUILT_IN_SERVER = 'gonggong';

export const McpServerName = z.string().regex(/^[a-z\d]+([_-][a-z\d]+)*$/, 'Not the name of an MCP server');

const NamedValues = z.array(z.object({ name: z.string(), value: z.string() }));

/** One of the team's MCP servers, secrets included, in the form that ACP gives it to an agent. */
export const McpServer = z.union([
  z.object({ type: z.literal('http'), name: McpServerName, url: z.string(), headers: NamedValues }),
  z.object({ name: McpServerName, command: z.string(), args: z.array(z.string()), env: NamedValues }),
]);
export type McpServer = z.infer<typeof McpServer>;

/** Variables that decide which code a command runs. An owner must see their values to judge it. */
const CHOOSES_CODE =
  /^(PATH|PATHEXT|HOME|ENV|BASH_ENV|SHELL|COMSPEC|CLASSPATH|NODE_(OPTIONS|PATH)|(LD|DYLD|XDG)_\w+|(PYTHON|PERL5?|RUBY)\w+|\w*JAVA_\w*OPTIONS|DOCKER_HOST|GOPROXY|GOFLAGS|GIT_(SSH|CONFIG|EXEC)\w*|(NPM_CONFIG|PIP|UV)_\w+)$/i;
/** `GIT_CONFIG_KEY_0` names a setting, and `PYTHON_KEYRING_BACKEND` a module. */
const SAYS_SECRET = /(?<!^GIT_CONFIG_)key(?!ring)|token|secret|pass(w|phrase)|auth|_(pat|pass|pwd)$/i;

const isSecretVariable = (name: string) => SAYS_SECRET.test(name) || !CHOOSES_CODE.test(name);

/** A password in a URL, or a value after a word that announces a secret. Neither holds a space or shell syntax. */
const SECRET_IN_TEXT =
  /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@$`;|&]{1,500}(?=@)|(?<=(?:key|token|secret|password|authorization)"?(?:=|: ?"?)(?:Bearer |Basic )?)(?!Bearer |Basic )[\w.~+/=@!#%^*-]+/gi;
const HIDDEN = '•••';

const secretsInText = (text: string): string[] => text.match(SECRET_IN_TEXT) ?? [];
const hide = (text: string) => text.replace(SECRET_IN_TEXT, HIDDEN);

const SECRET_FLAG = /^--?[\w-]*(key|token|secret|password)$/i;
const SECRET_ASSIGNED = /^[\w-]*(?:key|token|secret|password)=(.*)/is;
/** A shell further on could run such a value, so an owner would have to see it. */
const COULD_BE_CODE = /[\s;&|<>`]|\$[({]/;

/** The value that ends an argument, as in `--token x`, `--token=x` and `TOKEN=x`. */
function secretArgument(args: string[], n: number): string {
  const argument = args[n] ?? '';
  const followsFlag = SECRET_FLAG.test(args[n - 1] ?? '') && !argument.startsWith('-');
  const value = followsFlag ? argument : (SECRET_ASSIGNED.exec(argument)?.[1] ?? '');
  return value.replace(/^(Bearer|Basic) /i, '');
}

/** The place of the first argument whose secret can be neither hidden nor shown, or -1. */
export const unhideableArgument = (args: string[]) =>
  args.findIndex((_, n) => COULD_BE_CODE.test(secretArgument(args, n)));

function hideArgument(argument: string, n: number, args: string[]) {
  const secret = secretArgument(args, n);
  return secret && !COULD_BE_CODE.test(secret) ? argument.slice(0, -secret.length) + HIDDEN : hide(argument);
}

/** What a daemon masks in everything that it sends. */
export function secretsOfServer(server: McpServer): string[] {
  if ('url' in server)
    return [
      server.url,
      ...secretsInText(server.url),
      ...server.headers.map(({ value }) => value.replace(/^\w+ /, '')),
    ];
  return [
    ...server.args.flatMap((argument, n, args) => secretArgument(args, n) || secretsInText(argument)),
    ...server.env.flatMap(({ name, value }) => (SAYS_SECRET.test(name) ? value : secretsInText(value))),
  ];
}

/** What a browser may see of a server. */
export const McpOutline = z.object({
  transport: z.enum(['http', 'stdio']),
  /** The origin of its URL, or its command and arguments with their secrets hidden. */
  target: z.array(z.string()),
  /** Headers or variables. A secret has no value here. */
  values: z.array(z.object({ name: z.string(), value: z.string().optional() })),
});
export type McpOutline = z.infer<typeof McpOutline>;

export function outlineOf(server: McpServer): McpOutline {
  if ('url' in server) {
    const values = server.headers.map(({ name }) => ({ name }));
    return { transport: 'http', target: [new URL(server.url).origin], values };
  }
  const { command, args, env } = server;
  return {
    transport: 'stdio',
    target: [command, ...args.map(hideArgument)],
    values: env.map(({ name, value }) => (isSecretVariable(name) ? { name } : { name, value: hide(value) })),
  };
}
