const TAKES_KEYS = "input:not([type=checkbox]), select, textarea, dialog";

/** Whether a key is meant for the page's shortcuts, rather than for a field or for the browser. */
export function isShortcut({ target, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const typing = target instanceof Element && target.closest(TAKES_KEYS) !== null;
  return !(typing || ctrlKey || metaKey || altKey);
}

/** Binds shortcuts by their lower-case letter, for as long as they are `active`. */
export function onKeys(actions: Record<string, () => unknown>, active = () => true): void {
  addEventListener("keydown", (event) => {
    // A form's autofill sends an event without a key.
    const key = event.key?.toLowerCase();
    if (event.repeat || !Object.hasOwn(actions, key) || !isShortcut(event) || !active()) return;
    event.preventDefault();
    actions[key]();
  });
}
