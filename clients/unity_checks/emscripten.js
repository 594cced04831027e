// Just enough of Emscripten to load a .jslib, and the calls that BrowserTransport.cs makes to it.
(source) => {
  const library = {};
  const load = new Function("LibraryManager", "mergeInto", "autoAddDeps", source);
  const autoAddDeps = (object, name) => console.assert(name in object);
  load({ library }, Object.assign, autoAddDeps);

  // Emscripten copies each member as text, so none may lean on a closure. It drops a leading $.
  const asText = (value) =>
    typeof value === "object"
      ? `{${Object.entries(value).map(([key, member]) => `${key}: ${asText(member)}`)}}`
      : String(value);
  for (const [name, member] of Object.entries(library)) {
    window.eval(`var ${name.replace("$", "")} = ${asText(member)};`);
  }

  const POINTER = 1024;
  window.HEAPU8 = new Uint8Array(1 << 21);
  window.UTF8ToString = (at) => new TextDecoder().decode(HEAPU8.slice(at, HEAPU8.indexOf(0, at)));

  window.pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  window.until = async (condition) => {
    for (const deadline = Date.now() + 30_000; !condition(); await pause(5)) {
      if (Date.now() > deadline) throw new Error(`waited 30 s for ${condition}`);
    }
  };

  window.Transport = class {
    constructor(address) {
      HEAPU8.set(new TextEncoder().encode(`${address}\0`), POINTER);
      this.handle = MocapSocketOpen(POINTER);
    }

    send(message) {
      const isText = typeof message === "string";
      const bytes = isText ? new TextEncoder().encode(message) : message;
      HEAPU8.set(bytes, POINTER);
      MocapSocketSend(this.handle, isText ? 1 : 2, POINTER, bytes.length);
      HEAPU8.fill(0);
    }

    async receive() {
      await until(() => MocapSocketNextLength(this.handle) >= 0);
      const length = MocapSocketNextLength(this.handle);
      const waited = MocapSocketNextWaited(this.handle);
      const kind = [null, "text", "binary", "closed"][MocapSocketTake(this.handle, POINTER)];
      const bytes = HEAPU8.slice(POINTER, POINTER + length);
      const data = kind === "binary" ? [...bytes] : new TextDecoder().decode(bytes);
      return { kind, data, waited, code: MocapSocketCloseCode(this.handle) };
    }
  };

  const functions = Object.entries(library).filter(([name]) => !name.startsWith("$"));
  return Object.fromEntries(functions.map(([name, member]) => [name, member.length]));
};
