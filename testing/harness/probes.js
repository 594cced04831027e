// Runs before the viewer, and lets a test see what it draws, plays and sends. It changes none of it.

// three.js shows each scene to its developer tools.
window.__THREE_DEVTOOLS__ = new EventTarget();
__THREE_DEVTOOLS__.addEventListener("observe", ({ detail }) => {
  if (detail.isScene) queueMicrotask(() => detail.performers && (window.stage = detail));
});
window.headOf = (name) => window.stage?.performers.find((p) => p.name === name)?.head.toArray();

// What reaches the left and the right loudspeaker.
const ears = [];
const { connect } = AudioNode.prototype;
AudioNode.prototype.connect = function (target, ...rest) {
  if (target instanceof AudioDestinationNode) {
    if (!ears.length) ears.push(...[0, 1].map(() => new AnalyserNode(this.context, { fftSize: 16384 })));
    const splitter = connect.call(this, new ChannelSplitterNode(this.context));
    ears.forEach((ear, side) => connect.call(splitter, ear, side));
  }
  return connect.call(this, target, ...rest);
};
window.listen = () =>
  ears.map((ear) => {
    const samples = new Float32Array(ear.fftSize);
    ear.getFloatTimeDomainData(samples);
    return samples.join(); // Text crosses to the test far quicker than a list.
  });

// How many binary messages of each kind have been sent, and how many voice packets decoded.
window.sent = {};
window.decoded = 0;
const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (data) {
  if (typeof data !== "string") sent[data[0]] = (sent[data[0]] ?? 0) + 1;
  send.call(this, data);
};
const { copyToChannel } = AudioBuffer.prototype;
AudioBuffer.prototype.copyToChannel = function (...given) {
  decoded++;
  copyToChannel.apply(this, given);
};
