import { readdirSync } from 'node:fs';
import { ENDPOINTS, toRequest } from '@gonggong/protocol';

/** Each file in `areas` says who may use its routes and who gets its events; see `audiences.ts`. */
const folder = new URL('./areas/', import.meta.url);
export const areas = await Promise.all(readdirSync(folder).map((name) => import(new URL(name, folder).href)));
const gather = (kind) => Object.assign({}, ...areas.map((area) => area[kind]));
export const [routes, events, signals] = ['routes', 'events', 'signals'].map(gather);

export const audienceNameOf = (route) => [routes[route]].flat()[0];

/** Reads come first, and what removes something comes last, the smallest things first. */
const rank = (route) => {
  if (route === 'POST /api/auth/logout' || route === 'POST /api/daemon/unbind') return 100;
  return route.startsWith('DELETE') ? 50 - route.split('/').length : Number(!route.startsWith('GET'));
};

export const listed = Object.keys(ENDPOINTS)
  .filter((route) => route in routes)
  .sort((a, b) => rank(a) - rank(b));

export async function callRoute(scene, route, caller) {
  const [, given = {}] = [routes[route]].flat();
  const { input: schema, upload } = ENDPOINTS[route];
  const params = Object.fromEntries([...route.matchAll(/:(\w+)/g)].map(([, name]) => [name, scene[name]]));
  const input = { ...params, ...(typeof given === 'function' ? await given(scene, caller) : given) };
  // A refusal of bad input would say nothing about access.
  const { error } = schema.safeParse(input);
  if (error) throw new Error(`The input for ${route} is not valid: ${error.message}`);
  const { headers, ...request } = toRequest(route, input, upload);
  const response = await fetch(scene.team.url + request.path, {
    ...request,
    ...(upload && { body: 'bytes' }),
    redirect: 'manual',
    headers: { ...headers, ...caller.headers },
  });
  return { status: response.status, text: await response.text() };
}
