// A connection to testwright, over which one use of a locator at a time is talked through.

import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";

const idle: Line[] = [];

export class Line {
  private readonly socket: Socket;
  private readonly lines: AsyncIterator<string>;

  private constructor(port: number) {
    this.socket = connect({ port, host: "127.0.0.1", noDelay: true });
    const reader = createInterface({ input: this.socket });
    reader.on("error", () => {});
    this.socket.on("error", () => {}).on("close", () => reader.close());
    this.lines = reader[Symbol.asyncIterator]();
  }

  static take(port: number): Line {
    const line = idle.pop() ?? new Line(port);
    line.socket.ref();
    return line;
  }

  release(): void {
    this.socket.unref();
    if (!this.socket.destroyed) idle.push(this);
  }

  /** There is no answer once testwright has gone. */
  async exchange<T>(message: object): Promise<T | undefined> {
    this.socket.write(`${JSON.stringify(message)}\n`);
    const next = await this.lines.next().catch(() => undefined);
    return next?.value ? JSON.parse(next.value) : undefined;
  }
}
