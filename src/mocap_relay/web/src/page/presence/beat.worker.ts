/** Answers after the milliseconds that it is sent. */
onmessage = ({ data }: MessageEvent<number>) => setTimeout(() => postMessage(null), data);
