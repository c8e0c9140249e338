import { type ErrorCode, toProblem } from '@gonggong/protocol';
import { catalogue } from '../i18n.ts';

/** Words that every feature needs. */
export const common = catalogue(
  {
    add: 'Add',
    back: 'Back',
    cancel: 'Cancel',
    close: 'Close',
    copy: 'Copy',
    copied: 'Copied',
    create: 'Create',
    delete: 'Delete',
    done: 'Done',
    edit: 'Edit',
    general: 'General',
    loading: 'Loading',
    more: 'More',
    name: 'Name',
    offline: 'Offline',
    online: 'Online',
    remove: 'Remove',
    retry: 'Try again',
    save: 'Save',
    saved: 'Saved',
    settings: 'Settings',
    failed: 'This could not be shown',
    reload: 'Reload',
  },
  {
    add: '添加',
    back: '返回',
    cancel: '取消',
    close: '关闭',
    copy: '复制',
    copied: '已复制',
    create: '创建',
    delete: '删除',
    done: '完成',
    edit: '编辑',
    general: '常规',
    loading: '加载中',
    more: '更多',
    name: '名称',
    offline: '离线',
    online: '在线',
    remove: '移除',
    retry: '重试',
    save: '保存',
    saved: '已保存',
    settings: '设置',
    failed: '无法显示此内容',
    reload: '重新加载',
  },
);

const errors = catalogue<Record<ErrorCode, string>>(
  {
    invalid_input: 'That is not valid.',
    code_invalid: 'This link or code is wrong, used or expired.',
    unauthorized: 'You are signed out.',
    wrong_credentials: 'The username or the password is wrong.',
    forbidden: 'You are not allowed to do that.',
    cross_origin: 'The server refuses requests from this address.',
    not_found: 'It does not exist, or you cannot see it.',
    conflict: 'That cannot be done right now.',
    name_taken: 'That name is taken.',
    already_settled: 'This has already been settled.',
    edited_since: 'Nothing was undone, because other edits would be lost.',
    too_large: 'That is too large.',
    rate_limited: 'Too many attempts. Wait a moment and try again.',
    internal: 'Something went wrong.',
    machine_offline: 'The machine is offline.',
    unavailable: 'That is not available right now.',
    timeout: 'No answer came in time.',
  },
  {
    invalid_input: '输入无效。',
    code_invalid: '链接或绑定码有误、已使用或已过期。',
    unauthorized: '你已退出登录。',
    wrong_credentials: '用户名或密码错误。',
    forbidden: '你没有权限执行此操作。',
    cross_origin: '服务器拒绝来自此地址的请求。',
    not_found: '内容不存在，或你无权查看。',
    conflict: '当前无法执行此操作。',
    name_taken: '该名称已被使用。',
    already_settled: '此事项已处理。',
    edited_since: '未撤销任何内容，否则会丢失其他修改。',
    too_large: '内容过大。',
    rate_limited: '尝试次数过多，请稍后再试。',
    internal: '出错了。',
    machine_offline: '机器已离线。',
    unavailable: '暂时不可用。',
    timeout: '等待响应超时。',
  },
);

/** For these the code says it all. For the rest, the server's message names the particular cause. */
const COMPLETE: ErrorCode[] = [
  'code_invalid',
  'unauthorized',
  'wrong_credentials',
  'name_taken',
  'rate_limited',
];

export function describeError(error: unknown) {
  const { code, message } = toProblem(error);
  return COMPLETE.includes(code) ? errors[code] : `${errors[code]} ${message}`;
}
