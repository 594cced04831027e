import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";

import { useHotkeys } from "./hotkey";

/** Every panel stays mounted, so that a half-filled form outlasts a look at another. */
export function Tabs({ tabs }: { tabs: Record<string, () => ComponentChildren> }) {
  const names = Object.keys(tabs);
  const chosen = useSignal(names[0]);
  const choose = (name?: string) => {
    if (!name) return;
    chosen.value = name;
    document.getElementById(`tab-${name}`)!.focus();
  };
  useHotkeys((key) => choose(names[Number(key) - 1]));
  const step = ({ key }: KeyboardEvent) => {
    const index = names.indexOf(chosen.value);
    const moves = {
      ArrowLeft: index - 1,
      ArrowRight: (index + 1) % names.length,
      Home: 0,
      End: -1,
    };
    if (key in moves) choose(names.at(moves[key as keyof typeof moves]));
  };

  return (
    <main class="tabs card">
      <div role="tablist" onKeyDown={step}>
        {names.map((name, index) => (
          <button
            role="tab"
            id={`tab-${name}`}
            aria-controls={`panel-${name}`}
            aria-selected={name === chosen.value}
            aria-keyshortcuts={String(index + 1)}
            tabIndex={name === chosen.value ? 0 : -1}
            onClick={() => choose(name)}
          >
            {name} <kbd aria-hidden>{index + 1}</kbd>
          </button>
        ))}
      </div>
      {names.map((name) => (
        <div
          role="tabpanel"
          id={`panel-${name}`}
          aria-labelledby={`tab-${name}`}
          hidden={name !== chosen.value}
        >
          {tabs[name]()}
        </div>
      ))}
    </main>
  );
}
