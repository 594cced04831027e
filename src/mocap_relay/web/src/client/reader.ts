/** The gateway sent something that the protocol forbids. The cure is to reconnect. */
export class MalformedMessage extends Error {}

const VARINT_BYTES = 4;

/** Reads little-endian numbers and bit fields, and never past the end. */
export class Reader {
  private next = 0;
  private heldBits = 0;
  private heldCount = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get finished(): boolean {
    return this.next === this.bytes.length;
  }

  byte(): number {
    if (this.finished) throw new MalformedMessage("the message ends early");
    return this.bytes[this.next++];
  }

  /** An unsigned integer of up to six bytes. */
  unsigned(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  varint(): number {
    let value = 0;
    for (let i = 0; i < VARINT_BYTES; i++) {
      const byte = this.byte();
      value |= (byte & 0x7f) << (7 * i);
      if (byte < 0x80) return value;
    }
    throw new MalformedMessage(`a varint is longer than ${VARINT_BYTES} bytes`);
  }

  /** An unsigned field of up to 24 bits. Call `align` after the last one. */
  bits(width: number): number {
    while (this.heldCount < width) {
      this.heldBits |= this.byte() << this.heldCount;
      this.heldCount += 8;
    }
    const value = this.heldBits & ((1 << width) - 1);
    this.heldBits >>>= width;
    this.heldCount -= width;
    return value;
  }

  signedBits(width: number): number {
    return (this.bits(width) << (32 - width)) >> (32 - width);
  }

  align(): void {
    this.heldBits = this.heldCount = 0;
  }
}
