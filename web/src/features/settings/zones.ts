export const browserZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Every time zone, with its label. */
export const zones = (): [string, string][] =>
  [...new Set([...Intl.supportedValuesOf("timeZone"), "UTC", browserZone()])]
    .sort()
    .map((zone) => [zone, zone.replaceAll("_", " ")]);
