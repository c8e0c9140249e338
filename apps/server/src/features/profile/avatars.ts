import { Readable } from 'node:stream';
import { AVATAR_MAX_BYTES, Problem, type User } from '@gonggong/protocol';
import type { Platform } from '../../platform/feature.ts';
import { newId } from '../../platform/ids.ts';
import { updateUser } from '../accounts/users.ts';

/** By their first bytes. SVG is not among them, because it can hold scripts. */
const FORMATS = { png: /^89504e470d0a1a0a/, jpeg: /^ffd8ff/, webp: /^52494646.{8}57454250/ };

export const avatarKey = (name: string) => `avatars/${name}`;

async function readPicture(upload: Readable) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of upload.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > AVATAR_MAX_BYTES)
      throw new Problem('too_large', `A picture holds at most ${AVATAR_MAX_BYTES / 1024} KiB`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const [format] =
    Object.entries(FORMATS).find(([, start]) => start.test(bytes.toString('hex', 0, 12))) ?? [];
  if (!format) throw new Problem('invalid_input', 'A picture is a PNG, JPEG or WebP file');
  return { bytes, name: `${newId()}.${format}` };
}

/** Without an upload, removes the picture. Each picture has a new name, so browsers may keep it for good. */
export async function setAvatar(
  { store, blobs }: Pick<Platform, 'store' | 'blobs'>,
  userId: string,
  upload?: Readable,
): Promise<User> {
  const picture = upload && (await readPicture(upload));
  if (picture) await blobs.put(avatarKey(picture.name), Readable.from([picture.bytes]));
  const { user, replaced } = await store.write(async (tx) => {
    const before = await tx.db
      .selectFrom('users')
      .select('avatar')
      .where('id', '=', userId)
      .executeTakeFirst();
    return {
      replaced: before?.avatar,
      user: await updateUser(tx, userId, { avatar: picture?.name ?? null }),
    };
  });
  if (replaced) await blobs.delete(avatarKey(replaced));
  return user;
}
