const PREFIX = 'miniprogram:';
const LIMIT_KB = 10_240;

/** A browser may refuse storage to a frame from another site. The data then lasts until the next reload. */
function openStore(): Record<string, string | undefined> {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

const store = openStore();
const keys = () =>
  Object.keys(store).flatMap((key) => (key.startsWith(PREFIX) ? key.slice(PREFIX.length) : []));

function setStorageSync(key: string, data: unknown) {
  store[PREFIX + key] = JSON.stringify({ data, isDate: data instanceof Date });
}

function getStorageSync(key: string): unknown {
  const { data, isDate } = JSON.parse(store[PREFIX + key] ?? '{"data":""}');
  return isDate ? new Date(data) : data;
}

const removeStorageSync = (key: string) => void delete store[PREFIX + key];
const clearStorageSync = () => keys().forEach(removeStorageSync);

function getStorageInfoSync() {
  const chars = keys().reduce((sum, key) => sum + (store[PREFIX + key]?.length ?? 0), 0);
  return { keys: keys(), currentSize: Math.ceil(chars / 1024), limitSize: LIMIT_KB };
}

export const directStorage = {
  setStorageSync,
  getStorageSync,
  removeStorageSync,
  clearStorageSync,
  getStorageInfoSync,
};

export const asyncStorage = {
  setStorage: ({ key, data }: { key: string; data: unknown }) => setStorageSync(key, data),
  getStorage({ key }: { key: string }) {
    if (store[PREFIX + key] === undefined) throw new Error('data not found');
    return { data: getStorageSync(key) };
  },
  removeStorage: ({ key }: { key: string }) => removeStorageSync(key),
  clearStorage: clearStorageSync,
  getStorageInfo: getStorageInfoSync,
};
