// What the player's judge needs besides the helpers of printed tests.

import type { FrameCheck, SocketLog, SocketOptions } from '../jstest/helpers';

declare const variables: Record<string, string>;

export function env(name: string): string {
  return `${variables[name]}`;
}

export function expectSocket(
  sockets: SocketLog,
  kind: string,
  path: string,
  options: SocketOptions = {},
  check?: FrameCheck,
) {
  sockets.find(kind, path, options, check);
}
