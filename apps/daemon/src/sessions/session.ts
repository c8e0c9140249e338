import * as acp from '@agentclientprotocol/sdk';
import type { RunResult } from '@gonggong/protocol';
import { z } from 'zod';
import type { AgentProfile } from '../agents/profile.ts';
import type { Platform } from '../feature.ts';
import type { Authorize } from '../permissions/index.ts';
import { type Adapter, startAdapter } from './adapter.ts';
import { buildPrompt } from './prompt.ts';
import { mergeCall, toToolCall } from './tool-calls.ts';
import { type Turn, TurnFailure } from './turn.ts';

const CANCEL_GRACE_MS = 3000;
const Saved = z.object({ sessionId: z.string(), epoch: z.number(), cwd: z.string() });

export type SessionParts = Pick<Platform, 'home' | 'processes' | 'dialer' | 'log'> & { authorize: Authorize };

/** One adapter process with its one ACP session. It serves one turn at a time. */
export class Session {
  private adapter?: Adapter;
  private id = '';
  private saved = false;
  private turn?: Turn;
  private readonly calls = new Map<string, acp.ToolCallUpdate>();
  private silence?: NodeJS.Timeout;
  alive = true;

  constructor(
    private readonly profile: AgentProfile,
    private readonly parts: SessionParts,
  ) {}

  /** Resolves when the turn is over, however badly the adapter behaves. */
  async run(turn: Turn): Promise<RunResult> {
    this.silence = setTimeout(() => {
      const busy = [...this.calls.values()].some(({ status }) => status === 'in_progress');
      if (busy || turn.openCards > 0 || turn.spool.full) this.silence?.refresh();
      else
        turn.abort(
          new TurnFailure('agent_silent', `The agent said nothing for ${turn.start.silenceMs / 1000} s.`),
        );
    }, turn.start.silenceMs);
    let grace: NodeJS.Timeout | undefined;
    const cancel = () => {
      if (this.turn)
        this.adapter?.agent.notify('session/cancel', { sessionId: this.id }).catch(() => this.close());
      grace = setTimeout(() => this.close(), this.turn ? CANCEL_GRACE_MS : 0);
    };
    turn.signal.addEventListener('abort', cancel);
    try {
      return await this.prompt(turn);
    } catch (error) {
      const refused = error instanceof acp.RequestError;
      if (!refused || !this.turn) await this.close();
      turn.signal.throwIfAborted();
      if (error instanceof TurnFailure) throw error;
      if (refused)
        throw new TurnFailure(error.code === -32000 ? 'login_required' : 'provider_error', error.message);
      throw new TurnFailure('agent_crashed', await this.adapter?.exited);
    } finally {
      turn.signal.removeEventListener('abort', cancel);
      clearTimeout(grace);
      clearTimeout(this.silence);
      this.turn = undefined;
      this.calls.clear();
    }
  }

  async close() {
    this.alive = false;
    await this.adapter?.stop();
  }

  private async prompt(turn: Turn): Promise<RunResult> {
    const { start, launch } = turn;
    let { history } = start.prompt;
    if (!this.adapter) {
      this.adapter = await this.spawn(turn);
      const resumed = await this.open(this.adapter, turn);
      if (!resumed && start.session.expected) {
        turn.transcript.notice('new_session');
        history = await this.parts.dialer
          .api('GET /api/daemon/runs/:runId/history', { runId: start.runId })
          .catch(() => history);
      }
    }
    turn.signal.throwIfAborted();
    this.turn = turn;
    const prompt = [...buildPrompt(start, history), ...turn.extraPrompt];
    const { stopReason } = await this.adapter.agent.request('session/prompt', { sessionId: this.id, prompt });
    if (!this.saved) {
      await this.parts.home.write(`sessions/${turn.seat}.json`, {
        sessionId: this.id,
        epoch: start.session.epoch,
        cwd: launch.cwd,
      });
      this.saved = true;
    }
    turn.signal.throwIfAborted();
    const answered = turn.transcript.hasReply ? 'answered' : 'empty_answer';
    const reasons = { end_turn: answered, cancelled: 'stopped', refusal: 'model_refused' } as const;
    return { reason: reasons[stopReason as keyof typeof reasons] ?? 'token_limit', prompted: true };
  }

  private async spawn(turn: Turn) {
    const adapter = startAdapter(this.parts.processes, await this.profile.command(turn), {
      update: (update) => this.onUpdate(update),
      permission: (request, signal) => this.onPermission(request, signal),
      room: () => this.turn?.spool.room(),
    });
    void adapter.exited.then(() => this.close());
    return adapter;
  }

  /** Resumes the saved session, else loads it, else starts a new one. Returns whether it kept its history. */
  private async open({ agent }: Adapter, { seat, start, launch }: Turn): Promise<boolean> {
    const { agentCapabilities: can } = await agent.request('initialize', {
      protocolVersion: 1,
      clientCapabilities: {},
    });
    const builtIn: acp.McpServer[] = launch.mcpUrl
      ? [{ type: 'http', name: 'gonggong', url: launch.mcpUrl, headers: [] }]
      : [];
    const setup = { cwd: launch.cwd, mcpServers: [...builtIn, ...launch.mcpServers] };
    const saved = await this.parts.home.read(`sessions/${seat}.json`, Saved).catch(() => undefined);
    if (saved?.epoch === start.session.epoch && saved.cwd === launch.cwd) {
      const { sessionId } = saved;
      const attempts = [
        can?.sessionCapabilities?.resume && (() => agent.request('session/resume', { ...setup, sessionId })),
        can?.loadSession && (() => agent.request('session/load', { ...setup, sessionId })),
      ];
      for (const attempt of attempts) {
        if (
          attempt &&
          (await attempt().then(
            () => true,
            () => false,
          ))
        ) {
          this.id = sessionId;
          this.saved = true;
          return true;
        }
      }
    }
    this.id = (await agent.request<acp.NewSessionResponse>('session/new', setup)).sessionId;
    return false;
  }

  private onUpdate(update: acp.SessionUpdate) {
    const { turn } = this;
    if (!turn) return;
    this.silence?.refresh();
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        const kind = update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'thought';
        if (update.content.type === 'text')
          turn.transcript.text(kind, update.content.text, update.messageId ?? undefined);
        return;
      }
      case 'tool_call':
      case 'tool_call_update':
        return void this.showCall(turn, update);
      case 'plan': {
        const plan = update.entries.map(({ content, status }) => ({ content, status }));
        return turn.send({ t: 'run.event', event: { kind: 'plan', plan } });
      }
    }
  }

  private showCall(turn: Turn, update: acp.ToolCallUpdate) {
    const call = mergeCall(this.calls.get(update.toolCallId), update);
    this.calls.set(call.toolCallId, call);
    turn.transcript.tool(call.toolCallId, toToolCall(call));
    return call;
  }

  private async onPermission(
    request: acp.RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<acp.RequestPermissionResponse> {
    const { turn } = this;
    if (!turn) return { outcome: { outcome: 'cancelled' } };
    const action = this.profile.toAction(this.showCall(turn, request.toolCall), request);
    const { allowed } = await this.parts.authorize(turn, action, signal);
    // "Always" would be written into the agent's own settings, where the daemon could no longer see it.
    const option = request.options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
    if (!option || turn.signal.aborted) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }
}
