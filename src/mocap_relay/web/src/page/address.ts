import type { ClientOptions } from "../client";

/** Where a page's address says to connect. The token is in the fragment, which no server logs. */
export function connectionFor(page: URL): Pick<ClientOptions, "url" | "world" | "token"> {
  const socket = new URL("ws", page);
  socket.protocol = page.protocol === "https:" ? "wss:" : "ws:";
  return {
    url: socket.href,
    world: page.searchParams.get("world") || undefined,
    token: new URLSearchParams(page.hash.slice(1)).get("token") || undefined,
  };
}
