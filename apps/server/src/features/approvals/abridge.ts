import { type Action, clip, type PolicyReason } from '@gonggong/protocol';

/** An action goes to every browser in the group and into every page of its timeline, so its size there is bounded. */
const CARD_MAX_CHARS = 32_000;
const FIELD_MAX_CHARS = 2000;
const LIST_MAX_ITEMS = 12;

/** A diff shows what a file held, and the group may not read these files unless the owner agrees. */
export const isConfidential = (action: Action, why: PolicyReason) =>
  action.kind === 'edit' &&
  action.diffs.length > 0 &&
  (why === 'private_file' || why === 'outside_workspace');

/** What a card carries in place of an action, where that cannot be the action itself. */
export function abridge(action: Action, why: PolicyReason): Action | undefined {
  if (!isConfidential(action, why) && JSON.stringify(action).length <= CARD_MAX_CHARS) return undefined;
  return JSON.parse(
    JSON.stringify(action, (key, value) => {
      if (key === 'diffs') return [];
      if (key === 'env') return undefined;
      if (Array.isArray(value)) return value.slice(0, LIST_MAX_ITEMS);
      return typeof value === 'string' ? clip(value, FIELD_MAX_CHARS) : value;
    }),
  );
}
