// Which sites the user has switched on.

/** What the user chose, by origin. An origin that is not here is on only if it is on this computer. */
export type Switches = Record<string, boolean>;

export async function loadSwitches(): Promise<Switches> {
  return (await chrome.storage.local.get({ switches: {} })).switches;
}

export async function saveSwitch(origin: string, on: boolean): Promise<void> {
  await chrome.storage.local.set({ switches: { ...(await loadSwitches()), [origin]: on } });
}

/** The origin of a web page. The browser's own pages, files and blank frames have none. */
export function originOf(address: string | undefined): string | undefined {
  const origin = address && URL.canParse(address) ? new URL(address).origin : "";
  return /^https?:/.test(origin) ? origin : undefined;
}

const loopback = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

export function isOn(switches: Switches, address: string | undefined): boolean {
  const origin = originOf(address);
  return origin !== undefined && (switches[origin] ?? loopback.test(new URL(origin).hostname));
}

export function isBlank(address: string | undefined): boolean {
  return !address || address === "about:blank";
}
