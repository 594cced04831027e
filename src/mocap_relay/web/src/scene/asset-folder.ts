/** The show's `assets/` folder, which is the only place that a model may come from or link to. */

/** The file could not be had just now, so it is worth asking again. */
export class Unavailable extends Error {}

export class AssetFolder {
  readonly headers: Record<string, string>;
  private readonly root: URL;

  /** `base` is the page's address. */
  constructor({ base, token }: { base: URL; token?: string }) {
    this.root = new URL("assets/", base);
    this.headers = token ? { Authorization: `Bearer ${token}` } : {};
  }

  /** Where a link inside the asset `name` leads. Throws if that is out of the folder. */
  follow(link: string, name: string): string {
    if (/^(data|blob):/i.test(link)) return link;
    const url = new URL(link, this.locate(name));
    if (!this.holds(url)) throw new Error(`it links to ${link}, outside the asset folder`);
    return url.href;
  }

  async fetch(name: string): Promise<ArrayBuffer> {
    const url = this.locate(name);
    if (!this.holds(url)) throw new Error("it is outside the asset folder");
    const lost = () => Promise.reject(new Unavailable("its download failed"));
    const response = await fetch(url, { headers: this.headers, redirect: "error" }).catch(lost);
    if (response.status === 404) throw new Unavailable("it is not in the asset folder");
    if (!response.ok) throw new Unavailable(`the gateway answered ${response.status}`);
    return response.arrayBuffer().catch(lost);
  }

  private locate(name: string): URL {
    return new URL(`./${name.split("/").map(encodeURIComponent).join("/")}`, this.root);
  }

  /** A server or a proxy may take an escaped slash for a real one. */
  private holds(url: URL): boolean {
    return url.href.startsWith(this.root.href) && !/%2f|%5c/i.test(url.pathname);
  }
}
