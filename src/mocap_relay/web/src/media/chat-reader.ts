/** Speaks chat aloud, and says whose lips should move. */

/** Lines. Chat can be written faster than it is spoken. */
const MOST_WAITING = 3;

export class ChatReader {
  private waiting = 0;
  private speaking: string | null = null;

  constructor(private readonly tell: (message: string) => void) {}

  read(writer: string, text: string): void {
    if (!("speechSynthesis" in window)) return this.tell("this browser cannot speak chat aloud");
    if (this.waiting >= MOST_WAITING) return;
    const line = new SpeechSynthesisUtterance(text);
    // A voice that is not local sends the words to its maker.
    const language = navigator.language.slice(0, 2);
    const local = speechSynthesis
      .getVoices()
      .filter((v) => v.localService && v.lang.startsWith(language));
    if (local.length) line.voice = local.find((voice) => voice.default) ?? local[0];
    line.pitch = pitchOf(writer);
    const finish = () => ([this.waiting, this.speaking] = [Math.max(0, this.waiting - 1), null]);
    line.onstart = () => (this.speaking = writer);
    line.onend = finish;
    line.onerror = ({ error }) => {
      finish();
      if (error === "canceled" || error === "interrupted") return;
      this.tell(`chat cannot be spoken: this browser has no working voice (${error})`);
    };
    this.waiting++;
    speechSynthesis.speak(line);
  }

  stop(): void {
    window.speechSynthesis?.cancel();
    [this.waiting, this.speaking] = [0, null];
  }

  /** The browser gives no sound to measure, so the lips follow a rhythm of syllables. */
  mouths(now: number): [string, number][] {
    const syllable = Math.abs(Math.sin(4.5 * Math.PI * now)) * (0.65 + 0.25 * Math.sin(7 * now));
    return this.speaking === null ? [] : [[this.speaking, syllable]];
  }
}

/** Tells writers apart by ear. */
function pitchOf(name: string): number {
  const sum = [...name].reduce((total, letter) => total + letter.codePointAt(0)!, 0);
  return 0.7 + 0.1 * (sum % 7);
}
