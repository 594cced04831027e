/** Figures as the control room shows them. What is not known is a dash. */

const UNKNOWN = "–";

export function fixed(value: number | null, decimals: number, unit: string): string {
  return value === null ? UNKNOWN : `${value.toFixed(decimals)} ${unit}`;
}

export function hertz(rate: number | null): string {
  return fixed(rate, 0, "Hz");
}

export function percent(share: number | null): string {
  return fixed(share === null ? null : 100 * share, 1, "%");
}

export function milliseconds(seconds: number | null): string {
  return fixed(seconds === null ? null : Math.max(0, 1000 * seconds), 0, "ms");
}

export function size(bytes: number): string {
  if (bytes >= 1e9) return fixed(bytes / 1e9, 1, "GB");
  return bytes >= 1e6 ? fixed(bytes / 1e6, 1, "MB") : fixed(bytes / 1e3, 0, "kB");
}

/** Such as `0:07`, `12:30.4` or `2:05:00`. */
export function duration(seconds: number, tenths = false): string {
  const count = Math.floor(10 * Math.max(0, seconds));
  const [hours, minutes, whole] = [count / 36_000, (count / 600) % 60, (count / 10) % 60].map(
    Math.floor,
  );
  const head = hours ? `${hours}:${two(minutes)}` : String(minutes);
  return `${head}:${two(whole)}${tenths ? `.${count % 10}` : ""}`;
}

/** In this device's time zone, from seconds since 1970. */
export function timeOfDay(time: number): string {
  const date = new Date(1000 * time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(two).join(":");
}

export function dateAndTime(time: number): string {
  const date = new Date(1000 * time);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(two).join("-");
  return `${day} ${timeOfDay(time)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function two(digits: number): string {
  return String(digits).padStart(2, "0");
}
