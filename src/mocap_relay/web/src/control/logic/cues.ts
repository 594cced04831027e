/** The index of the cue to stand by after `fired`, whoever fired it. A list may repeat a cue. */
export function standbyAfter(cues: string[], standby: number, fired: string): number {
  const ahead = cues.indexOf(fired, standby);
  const index = ahead >= 0 ? ahead : cues.lastIndexOf(fired);
  return index >= 0 ? index + 1 : standby;
}
