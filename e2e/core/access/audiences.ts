/**
 * Who a route is for. A file in `areas/` exports any of:
 *
 *     export const routes = {
 *       'GET /api/groups/:groupId/notes': 'members',
 *       'PATCH /api/notes/:noteId': ['owner', { text: 'New' }], // or (scene, caller) => input
 *     };
 *     export const events = { 'note.updated': 'members' }; // or 'own': about the receiver, or the whole team
 *     export const signals = { 'note.editing': ({ groupId }) => ({ groupId }) };
 *     export const setUp = async ({ owner, groupId }) => ({ noteId: … });
 *
 * Path parameters come from the scene by name: see `scene.ts`, and add yours with `setUp`. Each route is
 * really called by those whom it admits, so give it an input that reaches no other host. A `members` event
 * must be caused by a `setUp` or by one of the calls.
 *
 * The callers: `owner` owns the machine, the Bots and all else, and is the group's admin; `member` is a plain
 * member; `outsider` and the team's `admin` are not in the group; `stranger` is not signed in.
 */
const SIGNED_OUT = { stranger: [401], machine: [401] };
const DENIED = [403, 404];
const NO_MACHINE = { stranger: [401], outsider: [401], member: [401], owner: [401], admin: [401] };
const WRONG_SECRET = [400, 401, 404];

export const AUDIENCES = {
  anyone: { refuses: {}, admits: ['stranger'] },
  /** Whoever has a password, a code or a link. The input holds a wrong one. */
  bearer: { refuses: { stranger: WRONG_SECRET, outsider: WRONG_SECRET, member: WRONG_SECRET }, admits: [] },
  /** Anyone who is signed in, about their own things. */
  users: { refuses: SIGNED_OUT, admits: ['outsider'] },
  members: { refuses: { ...SIGNED_OUT, outsider: DENIED, admin: DENIED }, admits: ['member'] },
  /** Whoever owns the thing, or the group's admins. */
  owner: { refuses: { ...SIGNED_OUT, outsider: DENIED, admin: DENIED, member: DENIED }, admits: ['owner'] },
  admins: { refuses: { ...SIGNED_OUT, outsider: [403], member: [403], owner: [403] }, admits: ['admin'] },
  /** Any machine, about itself. */
  machines: { refuses: NO_MACHINE, admits: ['otherMachine'] },
  /** The machine that a run is on. */
  'its machine': { refuses: { ...NO_MACHINE, otherMachine: DENIED }, admits: ['machine'] },
};
