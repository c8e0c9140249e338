export * from './client.ts';
export * from './engines.ts';
export * from './processes.ts';
export * from './proxy.ts';
export * from './push-receiver.ts';
export * from './real-agents.ts';
export * from './team.ts';
export * from './wait.ts';
