import type { Platform } from "../client";

export const browser: Platform = {
  now: () => performance.now() / 1000,
  random: Math.random,

  after(seconds, callback) {
    const timer = setTimeout(callback, Math.ceil(1000 * seconds));
    return () => clearTimeout(timer);
  },

  connect(url, listener) {
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => listener.opened();
    socket.onclose = ({ code }) => listener.closed(code);
    socket.onmessage = ({ data }) =>
      listener.received(typeof data === "string" ? data : new Uint8Array(data));
    return {
      send(data) {
        if (socket.readyState === WebSocket.OPEN) socket.send(data);
      },
      backlog: () => socket.bufferedAmount,
      close() {
        socket.onopen = socket.onclose = socket.onmessage = null;
        socket.close();
      },
    };
  },
};
