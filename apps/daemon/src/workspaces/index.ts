import type { Feature, Platform } from '../feature.ts';

export function workspaces({ home }: Pick<Platform, 'home'>): Feature {
  return {
    prepareTurn(turn) {
      turn.launch.cwd = home.folder('workspaces', turn.seat);
    },
  };
}
