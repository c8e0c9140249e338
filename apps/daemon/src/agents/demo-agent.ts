import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';

const PIECE_MS = 20;
const TOOL_MS = 400;
const COMMAND = 'node --test demo/greeting.test.js';

const EN = {
  thought:
    'This is the scripted demo, so I will act out a small task: read a file, then ask before running a test.',
  plan: ['Read the code', 'Run its test', 'Report back'],
  read: 'Read demo/greeting.js (pretend)',
  output: '(pretend) 1 test passed',
  label: '**This is a scripted demo: no model is behind it, and nothing on the machine was read or run.**',
  allowed: 'The test command was allowed, so a real Bot would have run it and told you the result here.',
  denied: 'The test command was not allowed, so a real Bot would have carried on without it.',
  next: 'For real work, log in to Claude Code or Codex on this machine and create a Bot with that agent.',
};
const ZH: typeof EN = {
  thought: '这是脚本演示，我会演一个小任务：先读一个文件，再在运行测试前征求同意。',
  plan: ['阅读代码', '运行测试', '汇报结果'],
  read: '读取 demo/greeting.js（模拟）',
  output: '（模拟）1 个测试通过',
  label: '**这是脚本演示：背后没有模型，也没有读取或运行这台机器上的任何东西。**',
  allowed: '测试命令已获允许。真正的 Bot 会运行它，并在这里告诉你结果。',
  denied: '测试命令未获允许。真正的 Bot 会跳过它继续工作。',
  next: '要处理真实任务，请在这台机器上登录 Claude Code 或 Codex，再用它创建一个 Bot。',
};

async function act(
  { sessionId, prompt, _meta }: acp.PromptRequest,
  client: acp.AgentConnection['client'],
  signal: AbortSignal,
) {
  const message = prompt.findLast((block) => block.type === 'text' && block.text.startsWith('Message from '));
  const asked = message?.type === 'text' ? message.text.slice(message.text.indexOf('\n')) : '';
  const words = /\p{Script=Han}/u.test(asked) || /^zh\b/i.test(String(_meta?.language)) ? ZH : EN;

  const update = (update: acp.SessionUpdate) => client.notify('session/update', { sessionId, update });
  async function stream(sessionUpdate: 'agent_message_chunk' | 'agent_thought_chunk', whole: string) {
    for (const text of whole.match(/.{1,8}/gs) ?? []) {
      await update({ sessionUpdate, content: { type: 'text', text } });
      await sleep(PIECE_MS, undefined, { signal });
    }
  }
  const plan = (done: number) =>
    update({
      sessionUpdate: 'plan',
      entries: words.plan.map((content, n) => ({
        content,
        priority: 'medium',
        status: n < done ? 'completed' : n === done ? 'in_progress' : 'pending',
      })),
    });
  async function finish(toolCallId: string, rawOutput: string) {
    await sleep(TOOL_MS, undefined, { signal });
    await update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', rawOutput });
  }

  await stream('agent_thought_chunk', words.thought);
  await plan(0);
  const reading = randomUUID();
  await update({
    sessionUpdate: 'tool_call',
    toolCallId: reading,
    kind: 'read',
    title: words.read,
    status: 'in_progress',
  });
  await finish(reading, "export const greet = (name) => 'Hello, ' + name;");
  await plan(1);
  const toolCall = {
    toolCallId: randomUUID(),
    kind: 'execute',
    title: COMMAND,
    rawInput: { command: COMMAND },
  } as const;
  const { outcome } = await client.request<acp.RequestPermissionResponse>('session/request_permission', {
    sessionId,
    toolCall,
    options: [
      { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
      { optionId: 'deny', name: 'Deny', kind: 'reject_once' },
    ],
  });
  signal.throwIfAborted();
  const allowed = outcome.outcome === 'selected' && outcome.optionId === 'allow';
  if (allowed) await finish(toolCall.toolCallId, words.output);
  await plan(2);
  await stream(
    'agent_message_chunk',
    [words.label, allowed ? words.allowed : words.denied, words.next].join('\n\n'),
  );
  await plan(3);
}

/** The same short performance for every message, in Chinese if the message or its sender's browser is. */
export function serveDemo(stream: acp.Stream) {
  let turn = new AbortController();
  acp
    .agent({ name: 'demo' })
    .onRequest('initialize', () => ({
      protocolVersion: 1,
      agentCapabilities: { sessionCapabilities: { resume: {} } },
    }))
    .onRequest('session/new', () => ({ sessionId: randomUUID() }))
    .onRequest('session/resume', () => ({}))
    .onRequest('session/prompt', async ({ params, client }) => {
      turn = new AbortController();
      const { signal } = turn;
      await act(params, client, signal).catch((error) => {
        if (!signal.aborted) throw error;
      });
      return { stopReason: signal.aborted ? 'cancelled' : 'end_turn' };
    })
    .onNotification('session/cancel', () => turn.abort())
    .connect(stream);
}
