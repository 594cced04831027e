import type { ComponentChildren } from "preact";

import type { Notice } from "../../page/wording";

/** In place of the page, for someone who cannot use it yet. */
export function Gate({ title, detail, children }: Notice & { children?: ComponentChildren }) {
  return (
    <div class="gate" role="alert">
      <h1>{title}</h1>
      <p>{detail}</p>
      {children}
    </div>
  );
}

/** With the token of `link`, which may be an invitation to the viewer. */
export function controlAddress(link: string, view?: "monitor"): string {
  const { search, hash } = new URL(link);
  const address = new URL(`control${search}${hash}`, link);
  if (view) address.searchParams.set("view", view);
  return address.href;
}

export function monitorAddress(): string {
  return controlAddress(location.href, "monitor");
}
