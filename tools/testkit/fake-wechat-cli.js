#!/usr/bin/env node
// Stands in for the CLI of WeChat DevTools, as its documentation describes it. It records its arguments in the
// project's `cli-calls` file, and fails as a signed-out DevTools does while the project has a `signed-out` file.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const args = process.argv.slice(2);
const option = (name) => args[args.indexOf(name) + 1];
const project = option('--project');
appendFileSync(join(project, 'cli-calls'), `${JSON.stringify(args)}\n`);

if (existsSync(join(project, 'signed-out'))) {
  console.error('[error] Please log in again');
  process.exit(1);
}
if (args[0] === 'preview') writeFileSync(option('--qr-output'), `code for ${args.join(' ')}`);
// Like the real one, it leaves the window to a process of its own and returns.
if (args[0] === 'open')
  spawn('zenity', ['--info', '--text=Simulator'], { detached: true, stdio: 'ignore' }).unref();
