// The browser's WebSocket, for BrowserTransport.cs. C# polls it and is never called back, because
// the way to call into WebAssembly differs between versions of Unity. ES5, for the same reason.
var MocapSocketLibrary = {
  $MocapSockets: {
    TEXT: 1,
    BINARY: 2,
    CLOSED: 3,
    DROPPED: 1006,
    // A hidden tab stops polling. With this much unread, the connection ends.
    MAX_UNREAD: 8388608,
    nextHandle: 1,
    links: {},

    post: function (link, kind, data) {
      var bytes = typeof data === "string" ? new TextEncoder().encode(data) : new Uint8Array(data);
      link.inbox.push({ kind: kind, bytes: bytes, arrived: performance.now() });
      link.unread += bytes.length;
    },

    end: function (link, code, reason) {
      if (link.closeCode) return;
      link.closeCode = code;
      MocapSockets.post(link, MocapSockets.CLOSED, reason);
      if (!link.socket) return;
      link.socket.onopen = link.socket.onmessage = link.socket.onclose = null;
      link.socket.close(1000);
    },
  },

  MocapSocketOpen: function (addressPointer) {
    var address = UTF8ToString(addressPointer);
    var handle = MocapSockets.nextHandle++;
    var link = { socket: null, inbox: [], early: [], unread: 0, closeCode: 0 };
    MocapSockets.links[handle] = link;
    try {
      link.socket = new WebSocket(address);
    } catch (error) {
      // Such as ws:// from an https page.
      MocapSockets.end(link, MocapSockets.DROPPED, error.message);
      return handle;
    }
    link.socket.binaryType = "arraybuffer";
    link.socket.onopen = function () {
      while (link.early.length) link.socket.send(link.early.shift());
    };
    link.socket.onmessage = function (event) {
      var isText = typeof event.data === "string";
      MocapSockets.post(link, isText ? MocapSockets.TEXT : MocapSockets.BINARY, event.data);
      if (link.unread > MocapSockets.MAX_UNREAD) {
        MocapSockets.end(link, MocapSockets.DROPPED, "too much is unread");
      }
    };
    link.socket.onclose = function (event) {
      var guess = "no connection to " + address + "; is it up, with this site among its origins?";
      var reason = event.code === MocapSockets.DROPPED ? guess : event.reason;
      MocapSockets.end(link, event.code, reason);
    };
    return handle;
  },

  MocapSocketSend: function (handle, kind, pointer, length) {
    var link = MocapSockets.links[handle];
    if (!link || link.closeCode) return;
    // A copy, since C# reuses its buffer and the heap may be shared or may move.
    var bytes = HEAPU8.slice(pointer >>> 0, (pointer >>> 0) + length);
    var data = kind === MocapSockets.TEXT ? new TextDecoder().decode(bytes) : bytes;
    if (link.socket.readyState === WebSocket.CONNECTING) link.early.push(data);
    else if (link.socket.readyState === WebSocket.OPEN) link.socket.send(data);
  },

  MocapSocketBacklog: function (handle) {
    var link = MocapSockets.links[handle];
    return link && link.socket ? link.socket.bufferedAmount : 0;
  },

  MocapSocketNextLength: function (handle) {
    var link = MocapSockets.links[handle];
    return link && link.inbox.length ? link.inbox[0].bytes.length : -1;
  },

  MocapSocketNextWaited: function (handle) {
    return (performance.now() - MocapSockets.links[handle].inbox[0].arrived) / 1000;
  },

  MocapSocketTake: function (handle, pointer) {
    var link = MocapSockets.links[handle];
    var message = link.inbox.shift();
    link.unread -= message.bytes.length;
    HEAPU8.set(message.bytes, pointer >>> 0);
    return message.kind;
  },

  MocapSocketCloseCode: function (handle) {
    return MocapSockets.links[handle].closeCode;
  },

  MocapSocketClose: function (handle) {
    var link = MocapSockets.links[handle];
    if (link) MocapSockets.end(link, 1000, "");
    delete MocapSockets.links[handle];
  },
};

autoAddDeps(MocapSocketLibrary, "$MocapSockets");
mergeInto(LibraryManager.library, MocapSocketLibrary);
