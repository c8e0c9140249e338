import { Bytes, ENDPOINTS, type Endpoint, WireError } from '@gonggong/protocol';
import * as z from 'zod';

const schemaOf = (type: z.ZodType, io: 'input' | 'output') => {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(type, { io, unrepresentable: 'any' });
  return schema;
};
const json = (schema: object) => ({ content: { 'application/json': { schema } } });
const bytes = { content: { 'application/octet-stream': {} } };

function operation(method: string, path: string, endpoint: Endpoint) {
  const { properties = {}, required = [] } = schemaOf(endpoint.input, 'input');
  const inPath = (name: string) => path.split('/').includes(`:${name}`);
  const hasBody = !endpoint.upload && method !== 'GET' && method !== 'DELETE';
  const fields = Object.entries(properties);
  const body = {
    type: 'object',
    properties: Object.fromEntries(fields.filter(([name]) => !inPath(name))),
    required: required.filter((name) => !inPath(name)),
  };
  return {
    summary: endpoint.summary,
    description: `Access: ${endpoint.access}`,
    security:
      endpoint.access === 'public' ? [] : [{ [endpoint.access === 'machine' ? 'token' : 'cookie']: [] }],
    parameters: fields
      .filter(([name]) => inPath(name) || !hasBody)
      .map(([name, schema]) => ({
        name,
        in: inPath(name) ? 'path' : 'query',
        required: required.includes(name),
        schema,
      })),
    requestBody: endpoint.upload ? bytes : hasBody ? json(body) : undefined,
    responses: {
      200: {
        description: 'Success',
        ...(endpoint.output === Bytes ? bytes : json(schemaOf(endpoint.output, 'output'))),
      },
      default: { description: 'Failure', ...json({ $ref: '#/components/schemas/Failure' }) },
    },
  };
}

export function openApiDocument(version: string, cookieName: string) {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const [route, endpoint] of Object.entries<Endpoint>(ENDPOINTS)) {
    const [method = '', path = ''] = route.split(' ');
    const key = path.replace(/:(\w+)/g, '{$1}');
    paths[key] = { ...paths[key], [method.toLowerCase()]: operation(method, path, endpoint) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Gonggong Space', version },
    paths,
    components: {
      schemas: { Failure: schemaOf(z.object({ error: WireError }), 'output') },
      securitySchemes: {
        cookie: { type: 'apiKey', in: 'cookie', name: cookieName },
        token: { type: 'http', scheme: 'bearer' },
      },
    },
  };
}
