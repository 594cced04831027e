import type { ClientOptions } from "../client";

/** Where a page's address says to connect. The token is in the fragment, which no server logs. */
export function connectionFor(
  page: URL,
): Pick<ClientOptions, "url" | "world" | "token" | "client"> {
  const socket = new URL("ws", page);
  socket.protocol = page.protocol === "https:" ? "wss:" : "ws:";
  return {
    url: socket.href,
    world: page.searchParams.get("world") || undefined,
    token: new URLSearchParams(page.hash.slice(1)).get("token") || undefined,
    client: tabSecret(),
  };
}

/** It lasts as long as the tab, so a role that an operator gave holds in the control room too. */
function tabSecret(): string {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    sessionStorage.setItem("client", sessionStorage.getItem("client") ?? fresh);
    return sessionStorage.getItem("client")!;
  } catch {
    return fresh; // A browser may forbid storage.
  }
}
