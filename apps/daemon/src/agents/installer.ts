import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { messageOf, Problem } from '@gonggong/protocol';
import { readConfig, sourcesOf } from '../home/config.ts';
import type { Home } from '../home/home.ts';
import { findNode, howToGetNode, pathFolders } from './node.ts';

const INSTALL_TIMEOUT_MS = 20 * 60_000;

/** `pins` fixes what an adapter asks for only by range. `binary` begins the name of the agent's package for a platform. */
export const ADAPTERS = {
  claude: {
    label: 'Claude Code',
    name: '@agentclientprotocol/claude-agent-acp',
    version: '0.117.1',
    pins: {},
    binary: '@anthropic-ai/claude-agent-sdk',
    minNode: 20,
  },
  codex: {
    label: 'Codex',
    name: '@agentclientprotocol/codex-acp',
    version: '2.14.1',
    pins: { '@openai/codex': '0.177.4' },
    binary: '@openai/codex',
    minNode: 22,
  },
};
export type AdapterName = keyof typeof ADAPTERS;
export type Progress = (line: string) => void;

/** Installs the pinned adapters with the machine's npm, so that its registry, proxy and certificates apply. */
export class Installer {
  private readonly running = new Map<AdapterName, { done: Promise<void>; watchers: Set<Progress> }>();
  private readonly closing = new AbortController();

  constructor(
    private readonly home: Pick<Home, 'path' | 'folder' | 'read'>,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Named after its versions, and there only once it is whole. */
  folder(agent: AdapterName) {
    const { version, pins } = ADAPTERS[agent];
    return this.home.path('tools', 'adapters', [agent, version, ...Object.values(pins)].join('-'));
  }

  isInstalled(agent: AdapterName) {
    return existsSync(this.folder(agent));
  }

  /** The script that starts an installed adapter. */
  async entry(agent: AdapterName) {
    const root = join(this.folder(agent), 'node_modules', ADAPTERS[agent].name);
    const { bin } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));
    return join(root, typeof bin === 'string' ? bin : String(Object.values(bin)[0]));
  }

  /** The Node that an adapter runs on. Without one, the error says how to get it. */
  async node(agent: AdapterName) {
    const { label, minNode } = ADAPTERS[agent];
    const node = await findNode(this.home, this.env, minNode);
    if (!node) throw new Problem('unavailable', howToGetNode(label, minNode));
    return node;
  }

  /** Does nothing for an installed adapter. Callers that overlap share one download. */
  async install(agent: AdapterName, onProgress?: Progress) {
    if (this.isInstalled(agent)) return;
    let job = this.running.get(agent);
    if (!job) {
      const watchers = new Set<Progress>();
      const done = this.download(agent, (line) => {
        for (const watch of watchers) watch(line);
      });
      job = { watchers, done: done.finally(() => this.running.delete(agent)) };
      this.running.set(agent, job);
    }
    if (onProgress) job.watchers.add(onProgress);
    await job.done;
  }

  async close() {
    this.closing.abort();
    await Promise.allSettled([...this.running.values()].map(({ done }) => done));
  }

  private async download(agent: AdapterName, report: Progress) {
    const { label, name, version, pins, binary } = ADAPTERS[agent];
    const node = await this.node(agent);
    const target = this.folder(agent);
    const aside = await mkdtemp(join(this.home.folder('tools', 'adapters'), `.${basename(target)}-`));
    const began = Date.now();
    let fetched = 0;
    const show = () =>
      report(`${label} ${version}: ${fetched} packages, ${Math.round((Date.now() - began) / 1000)} s`);
    const ticker = setInterval(show, 1000);
    try {
      const manifest = { private: true, dependencies: { [name]: version, ...pins }, overrides: pins };
      await writeFile(join(aside, 'package.json'), JSON.stringify(manifest));
      const { execa } = await import('execa');
      const flags = ['--global=false', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund'];
      const { npm: registry } = sourcesOf(await readConfig(this.home));
      if (registry) flags.push(`--registry=${registry}`);
      const npm = execa('npm', ['install', '--prefix', aside, '--loglevel=http', ...flags], {
        cwd: aside,
        env: { ...this.env, PATH: [dirname(node), ...pathFolders(this.env)].join(delimiter) },
        extendEnv: false,
        reject: false,
        timeout: INSTALL_TIMEOUT_MS,
        cancelSignal: this.closing.signal,
      });
      const errors: string[] = [];
      for await (const line of npm.iterable({ from: 'stderr' })) {
        if (line.includes('.tgz')) fetched++;
        if (/^npm (error|ERR!)/.test(line)) errors.push(line.replace(/^npm \S+ ?/, ''));
      }
      const { failed, shortMessage } = await npm;
      if (failed) throw new Error(errors.slice(0, 4).join(' ') || shortMessage);
      // npm passes over an optional package that it cannot fetch, and the agent itself is one.
      const native = `${binary}-${process.platform}-${process.arch}`;
      if (!['', '-musl'].some((libc) => existsSync(join(aside, 'node_modules', native + libc))))
        throw new Error(`npm did not fetch ${native}.`);
      await rename(aside, target);
    } catch (error) {
      // Another process on the same folder may have finished first.
      if (this.isInstalled(agent)) return;
      const fix =
        'Check that npm on this machine can reach its registry (npm config get registry), then retry.';
      throw new Problem('unavailable', `Cannot install ${name} ${version}: ${messageOf(error)}\n${fix}`);
    } finally {
      clearInterval(ticker);
      await rm(aside, { recursive: true, force: true });
    }
    await this.removeUnused(agent);
  }

  /** Other versions, and downloads that a crash cut short. What cannot be removed now goes with the next version. */
  private async removeUnused(agent: AdapterName) {
    const kept = this.folder(agent);
    const names = (await readdir(dirname(kept))).filter(
      (name) => name.replace(/^\./, '').startsWith(`${agent}-`) && name !== basename(kept),
    );
    await Promise.allSettled(
      names.map((name) => rm(join(dirname(kept), name), { recursive: true, force: true })),
    );
  }
}
