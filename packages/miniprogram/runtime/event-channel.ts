type Listener = (...args: unknown[]) => void;

/** Between a page and the one that opened it. What is sent before anyone listens is kept for the first who does. */
export class EventChannel {
  private listeners: { name: string; listener: Listener; isOnce: boolean }[] = [];
  private unheard: { name: string; args: unknown[] }[] = [];

  emit(name: string, ...args: unknown[]) {
    const hearing = this.listeners.filter((entry) => entry.name === name);
    if (hearing.length === 0) this.unheard.push({ name, args });
    this.listeners = this.listeners.filter((entry) => !(entry.isOnce && hearing.includes(entry)));
    for (const { listener } of hearing) listener(...args);
  }

  on(name: string, listener: Listener, isOnce = false) {
    this.listeners.push({ name, listener, isOnce });
    const waiting = this.unheard;
    this.unheard = [];
    for (const event of waiting) this.emit(event.name, ...event.args);
  }

  once(name: string, listener: Listener) {
    this.on(name, listener, true);
  }

  off(name: string, listener?: Listener) {
    this.listeners = this.listeners.filter(
      (entry) => entry.name !== name || (listener && entry.listener !== listener),
    );
  }
}
