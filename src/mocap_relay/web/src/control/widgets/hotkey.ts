import { useEffect, useRef } from "preact/hooks";

/** Hears each plain key that is pressed outside a field. A held key counts once. */
export function useHotkeys(press: (key: string) => void): void {
  const latest = useRef(press);
  latest.current = press;
  useEffect(() => {
    const listen = ({ key, target, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
      const typing = (target as Element).matches(
        "input:not([type=range], [type=radio]), select, textarea",
      );
      if (!(typing || repeat || ctrlKey || metaKey || altKey)) latest.current(key);
    };
    document.body.addEventListener("keydown", listen);
    return () => document.body.removeEventListener("keydown", listen);
  }, []);
}
