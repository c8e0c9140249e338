/**
 * The directive that has the mock agent, or the scripted model, call a built-in tool. Directives and
 * mentions inside the input are escaped, so they take effect only where the input ends up.
 */
export function callTool(name: string, input: object = {}) {
  const json = JSON.stringify(input).replaceAll('::', '\\u003a:').replaceAll('@', '\\u0040');
  return `::mcp gonggong ${name} ${json}`;
}
