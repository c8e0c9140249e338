import { asset, DIRECTORY_PATHS, directory, keepDirectory, keepPage, page } from './offline.ts';
import { receive, show } from './pushes.ts';

declare const self: ServiceWorkerGlobalScope;

declare global {
  interface ExtendableEvent {
    addRoutes?(rule: { condition: { urlPattern: string }; source: 'network' }): Promise<void>;
  }
}

self.addEventListener('install', (event) => {
  // Where the browser allows it, sending a message never waits for this worker to wake.
  void event.addRoutes?.({ condition: { urlPattern: '/api/groups/*' }, source: 'network' });
  // The page that installs the worker has read all this without it.
  const directories = DIRECTORY_PATHS.map(async (path) => keepDirectory(path, await fetch(path)));
  event.waitUntil(Promise.all([fetch('/').then(keepPage), ...directories, self.skipWaiting()]));
});

self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  const later = (work: Promise<unknown>) => event.waitUntil(work);
  if (request.method !== 'GET' || origin !== location.origin) return;
  if (DIRECTORY_PATHS.includes(pathname)) event.respondWith(directory(request, pathname, later));
  else if (pathname.startsWith('/assets/')) event.respondWith(asset(request, later));
  else if (request.mode === 'navigate' && !pathname.startsWith('/api/'))
    event.respondWith(page(request, later));
});

self.addEventListener('push', (event) => event.data && event.waitUntil(receive(event.data.json())));

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data ?? '/inbox'));
});
