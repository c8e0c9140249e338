// Send to first text on the real Claude Code and Codex, against the scripted model, through a real server and
// daemon. Each sample uses a Bot whose adapter is not running: "cold" sends at once; "typed" sends the composer's
// signal, waits TYPING_MS as a person would while writing a short sentence, then sends; "warm" is the next turn.
// The figures are medians. Codex needs Node 22 or later on PATH or in GONGGONG_ADAPTER_NODE.
import { setTimeout as sleep } from 'node:timers/promises';
import { addRealMachine, REAL_AGENTS, startScriptedModel, Team } from '@gonggong/testkit';
import { type Figure, figure, median } from './measure.ts';

const SAMPLES = 3;
const TYPING_MS = 4000;

export async function run(): Promise<Figure[]> {
  const [team, model] = await Promise.all([Team.start(), startScriptedModel()]);
  try {
    const { admin } = team;
    const machine = await addRealMachine(team, model);
    const { socket } = await admin.listen();

    async function firstText(groupId: string) {
      let arrived = 0;
      const watch = (frame: Buffer) => {
        if (frame.includes('"kind":"text"')) arrived ||= performance.now();
      };
      socket.on('message', watch);
      const sent = performance.now();
      const { reply, end } = await admin.turn(groupId, '@Bot ::say Hello');
      socket.off('message', watch);
      if (reply !== 'Hello' || !arrived) throw new Error(`The turn did not answer: ${JSON.stringify(end)}`);
      return arrived - sent;
    }

    const figures: Figure[] = [];
    for (const agent of REAL_AGENTS) {
      const samples = { cold: [] as number[], typed: [] as number[], warm: [] as number[] };
      for (let n = 0; n < SAMPLES; n++) {
        samples.cold.push(await firstText((await team.addBot(machine, { agent })).groupId));
        // Adapters that are still running count against the bound on starting one early.
        await machine.daemon.kill();
        await machine.start();
        const seat = await team.addBot(machine, { agent });
        await sleep(300);
        socket.send(JSON.stringify({ t: 'seat.warm', ...seat }));
        await sleep(TYPING_MS);
        samples.typed.push(await firstText(seat.groupId));
        samples.warm.push(await firstText(seat.groupId));
      }
      for (const [kind, times] of Object.entries(samples))
        figures.push(figure(`agents.${agent}.first-text.${kind}`, median(times), 'ms'));
    }
    return figures;
  } finally {
    await team.stop();
    model.close();
  }
}
